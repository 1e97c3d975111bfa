// cp.async. It copies at once; whether anyone looks before the wait is for an observer to judge.
#include <algorithm>
#include <cstring>

#include "emulator/exec/steps/addressing.hpp"
#include "emulator/exec/steps/step.hpp"

namespace wc::exec {
namespace {

constexpr size_t stagedBytes = 16;

/// Calls `visit(lane, bytes)`, for the three sizes that a whole copy has with a constant.
template <class Visit>
void forEachCopy(const LaneMask& lanes, size_t bytes, Visit visit) {
  const auto with = [&](auto size) { lanes.forEach([=](size_t lane) { visit(lane, size); }); };
  switch (bytes) {
    case 16: return with(std::integral_constant<size_t, 16>());
    case 8: return with(std::integral_constant<size_t, 8>());
    case 4: return with(std::integral_constant<size_t, 4>());
    default: return with(bytes);
  }
}

class AsyncCopyStep final : public Step {
 public:
  AsyncCopyStep(const isa::AsyncCopy& copy, const StepPlace& place)
      : copy_(copy),
        site_(place.site),
        from_(addressing(copy.from, Access::Kind::load, copy.bytes, place.function.slots[copy.from.base].width)),
        to_(addressing(copy.to, Access::Kind::store, copy.bytes, place.function.slots[copy.to.base].width)) {
    handler = runAs<AsyncCopyStep>;
  }

  void run(Context& context) override {
    refuseIfStale(context, site_, "cp.async");
    const Regular* size = copy_.sourceBytes != isa::none ? &context.registers[copy_.sourceBytes].regular : nullptr;
    if (size == nullptr || (size->isUniform() && size->base >= copy_.bytes)) {
      read(context, from_, copy_.bytes);
    } else {
      readEachSize(context);
    }
    const std::byte* staged = context.stagedCopy = stagingOf(context);
    for (const AccessPart& part : to_.locate(context)) {
      forEachCopy(*part.lanes, copy_.bytes,
                  [staged, memory = part.memory, offsets = part.offsets](size_t lane, auto bytes) {
                    std::memcpy(memory + offsets[lane], staged + lane * stagedBytes, bytes);
                  });
    }
    ++context.polling.changes;
  }

  void flush(Context& context) override {
    from_.flush(context);
    to_.flush(context);
  }

 private:
  static std::byte* stagingOf(Context& context) { return reinterpret_cast<std::byte*>(context.scratchVectors.data()); }

  Addressing addressing(const isa::Address& address, Access::Kind kind, uint8_t bytes, isa::Width width) const {
    const auto words = static_cast<uint8_t>((bytes + 3) / 4);
    return {address,
            {.site = site_, .kind = kind, .bytes = bytes, .elements = words, .asynchronous = true},
            copy_.bytes,
            width,
            false};
  }

  static void read(Context& context, Addressing& from, uint32_t count) {
    std::byte* staged = stagingOf(context);
    for (const AccessPart& part : from.locate(context)) {
      forEachCopy(*part.lanes, count, [staged, memory = part.memory, offsets = part.offsets](size_t lane, auto bytes) {
        std::memcpy(staged + lane * stagedBytes, memory + offsets[lane], bytes);
      });
    }
  }

  /// What is not read is filled with zeros.
  void readEachSize(Context& context) {
    std::fill(context.scratchVectors.begin(), context.scratchVectors.end(), 0);
    const LaneMask all = context.lanes;
    const uint64_t serial = context.lanesSerial;
    const uint32_t* sizes = context.words(copy_.sourceBytes);
    for (LaneMask left = all; !left.empty(); left -= context.lanes) {
      const uint32_t size = sizes[left.first()];
      context.setLanes(left.filtered([&](size_t warp) {
        uint32_t alike = 0;
        WARPCOUNT_EACH_LANE(lane)
        alike |= bitOfLane[lane] & (sizes[warp * lanesPerWarp + lane] == size ? wholeWarp : 0);
        return alike;
      }));
      if (size >= copy_.bytes) {
        read(context, from_, copy_.bytes);
      } else if (size != 0) {
        Addressing shorter = addressing(copy_.from, Access::Kind::load, size, context.registers[copy_.from.base].width);
        read(context, shorter, size);
        shorter.flush(context);
      }
    }
    context.setLanes(all, serial);
  }

  isa::AsyncCopy copy_;
  Site site_;
  Addressing from_, to_;
};

}  // namespace

std::unique_ptr<Step> makeAsyncCopyStep(const isa::AsyncCopy& copy, const StepPlace& place) {
  return std::make_unique<AsyncCopyStep>(copy, place);
}

}  // namespace wc::exec
