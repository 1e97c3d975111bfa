#include "emulator/exec/steps/access_faults.hpp"

#include <algorithm>

namespace wc::exec {
namespace {

/// Where the region's type suggests no element, the access's own does.
cause::Place placeIn(const Region* region, const Access& access, uint64_t address) {
  if (region == nullptr) return {};
  const uint32_t element =
      region->elementBytes > 1 ? region->elementBytes : std::max(1, access.bytes / access.elements);
  return {region->name, static_cast<int64_t>(address - region->address), region->bytes, element};
}

Cause whyOutOfBounds(const Context& context, const Access& access, Target target) {
  const cause::Access made{access.kind, target.space, access.bytes};
  if (target.space == Space::local)
    return cause::OutsideStack{made, static_cast<int32_t>(target.address), context.stackEnd};
  if (access.kind != AccessKind::load && isReadOnly(target.space)) return cause::StoreToConstant{made};
  const Region* region = context.plan.regionNear(target);
  if (region == nullptr) return cause::WildAddress{made, target.address};
  return cause::OutOfBounds{made, placeIn(region, access, target.address)};
}

}  // namespace

void faultOutOfBounds(const Context& context, const Access& access, uint32_t lane, Target target) {
  context.fault(FindingKind::outOfBounds, access.site, lane, whyOutOfBounds(context, access, target));
}

void faultOutsideArray(const Context& context, const Access& access, uint32_t lane, int64_t offset,
                       FunctionEntry::Range array) {
  const cause::Place place{"", offset, array.bytes, static_cast<uint32_t>(access.bytes / access.elements)};
  context.fault(FindingKind::outOfBounds, access.site, lane,
                cause::OutsideLocalArray{{access.kind, Space::local, access.bytes}, place, array.offset});
}

void faultMisaligned(const Context& context, const Access& access, uint32_t lane, Target target, uint64_t alignment) {
  const Region* region = context.plan.regionNear(target);
  const uint64_t address = target.address + (target.space == Space::shared ? region->storage - region->address : 0);
  context.fault(FindingKind::misaligned, access.site, lane,
                cause::Misaligned{{access.kind, target.space, access.bytes},
                                  address,
                                  target.address & -target.address,
                                  alignment,
                                  placeIn(region, access, target.address)});
}

}  // namespace wc::exec
