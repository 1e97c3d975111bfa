#include "emulator/isa/effects.hpp"

namespace wc::isa {
namespace {

Effects effectsOfAction(const Compute& /*compute*/) { return {}; }
Effects effectsOfAction(const WatchDivisor& /*watch*/) { return {}; }
Effects effectsOfAction(const Query& /*query*/) { return {}; }
Effects effectsOfAction(const Label& /*label*/) { return {}; }

Effects effectsOfAction(const Transfer& transfer) {
  Effects effects{.order = transfer.order, .scope = transfer.scope, .observes = !transfer.isStore};
  (transfer.isStore ? effects.writes : effects.reads) = transfer.address;
  return effects;
}

Effects effectsOfAction(const Atomic& atomic) {
  return {atomic.address, atomic.address, atomic.order, atomic.scope,
          atomic.result != none || atomic.upperResult != none};
}

Effects effectsOfAction(const AsyncCopy& copy) { return {.reads = copy.from, .writes = copy.to}; }

Effects effectsOfAction(const BulkCopy& copy) {
  return {.reads = copy.from, .writes = copy.storesTensor() ? Address{Space::global, copy.to.base} : copy.to};
}

Effects effectsOfAction(const WarpgroupProduct& product) {
  return {.reads = Address{Space::shared, product.bDescriptor}};
}

Effects effectsOfAction(const Fence& fence) {
  if (fence.kind == Fence::Kind::clusterArrive)
    return {.order = fence.order, .scope = fence.scope, .synchronizes = true};
  if (fence.kind != Fence::Kind::memory) return {.synchronizes = true};
  return {.order = fence.order, .scope = fence.scope, .fences = true, .synchronizes = true};
}

Effects effectsOfAction(const Collective& collective) {
  return {.synchronizes = collective.function == nullptr, .endsBlock = true};
}

Effects effectsOfAction(const Barrier& /*barrier*/) { return {.synchronizes = true, .endsBlock = true}; }
Effects effectsOfAction(const Branch& /*branch*/) { return {.endsBlock = true}; }
/// What the callee does is in its own operations.
Effects effectsOfAction(const Call& /*call*/) { return {.synchronizes = true, .endsBlock = true}; }
Effects effectsOfAction(const Leave& /*leave*/) { return {.synchronizes = true, .endsBlock = true}; }

}  // namespace

Effects effectsOf(const Operation& operation) {
  return std::visit([](const auto& action) { return effectsOfAction(action); }, operation.action);
}

}  // namespace wc::isa
