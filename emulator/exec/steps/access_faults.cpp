#include "emulator/exec/steps/access_faults.hpp"

#include <fmt/format.h>

namespace wc::exec {
namespace {

std::string describeAccess(const Access& access, isa::Space space) {
  constexpr std::array<std::string_view, 3> kinds = {"load", "store", "atomic"};
  constexpr std::array<std::string_view, 6> spaces = {"generic", "global", "shared", "local", "constant", "parameter"};
  return fmt::format("{} {}-byte {} {}", access.bytes == 8 ? "an" : "a", access.bytes,
                     spaces.at(static_cast<size_t>(space)), kinds.at(static_cast<size_t>(access.kind)));
}

/// By index where the region's type or else the access's own suggests one, and always by byte.
std::string describePlace(const Access& access, const Region& region, uint64_t address) {
  const auto offset = static_cast<int64_t>(address - region.address);
  const int64_t element = region.elementBytes > 1 ? region.elementBytes : std::max(1, access.bytes / access.elements);
  if (offset % element != 0 || region.bytes % element != 0) {
    return fmt::format("byte {} of '{}', which has {} bytes", offset, region.name, region.bytes);
  }
  return fmt::format("element {} (byte {}) of '{}', which has {} elements ({} bytes)", offset / element, offset,
                     region.name, region.bytes / element, region.bytes);
}

std::string describeStray(const Context& context, const Access& access, Target target) {
  if (target.space == isa::Space::local) {
    return fmt::format("is at byte {} of a thread's local memory, which has {} bytes",
                       static_cast<int32_t>(target.address), context.stackEnd);
  }
  if (access.kind != Access::Kind::load && isReadOnly(target.space))
    return "goes to memory that a kernel can only read";
  if (const Region* region = context.plan.regionNear(target)) {
    return fmt::format("is out of bounds at {}", describePlace(access, *region, target.address));
  }
  if (target.space != isa::Space::global)
    return fmt::format("is at address {:#x}, where no variable is", target.address);
  constexpr uint64_t nullPage = 1 << 20;
  if (target.address < nullPage) return fmt::format("goes through a null pointer (address {:#x})", target.address);
  return fmt::format("is at address {:#x}, which is in no allocation: a host pointer, freed memory or a wild index",
                     target.address);
}

}  // namespace

void faultOutOfBounds(const Context& context, const Access& access, uint32_t lane, Target target) {
  context.fault(FindingKind::outOfBounds, access.site, lane,
                describeAccess(access, target.space) + " " + describeStray(context, access, target));
}

void faultMisaligned(const Context& context, const Access& access, uint32_t lane, Target target, uint64_t alignment) {
  const Region* region = context.plan.regionNear(target);
  // A global address changes from run to run, so only the digits that matter are shown.
  const std::string address = target.space == isa::Space::global ? fmt::format("0x...{:02x}", target.address & 0xFF)
                              : target.space == isa::Space::shared
                                  ? fmt::format("{:#x}", region->storage + target.address - region->address)
                                  : fmt::format("{:#x}", target.address);
  const std::string place =
      region != nullptr ? fmt::format(" (byte {} of '{}')", target.address - region->address, region->name) : "";
  context.fault(
      FindingKind::misaligned, access.site, lane,
      fmt::format("{} is at address {}{}, which is aligned to {} bytes where {} are needed",
                  describeAccess(access, target.space), address, place, target.address & -target.address, alignment));
}

}  // namespace wc::exec
