#include "emulator/exec/workgroup/system_calls.hpp"

#include <algorithm>

#include "emulator/exec/steps/access_faults.hpp"
#include "emulator/exec/workgroup/device_printf.hpp"

namespace wc::exec {
namespace {

/// A thread's view of memory. No observer sees these reads, since on a GPU they are not the kernel's instructions.
class Caller final : public PrintfMemory {
 public:
  explicit Caller(const SystemCallSite& call) : call_(call), context_(call.context) {}

  uint64_t read(uint64_t address, uint32_t bytes) const override {
    uint64_t bits = 0;
    for (uint32_t index = 0; index < bytes; ++index)
      bits |= static_cast<uint64_t>(byteAt(address + index)) << 8 * index;
    return bits;
  }

  uint64_t argument(size_t index) const {
    if (index >= call_.call.arguments.size()) return 0;
    const auto [offset, bytes] = stackVariable(call_.call.arguments[index]);
    return read(isa::windowOf(isa::Space::local) + offset, std::min(bytes, 8U));
  }

  void setResult(uint64_t bits) const {
    if (call_.call.results.empty()) return;
    const auto [offset, bytes] = stackVariable(call_.call.results.front());
    for (uint32_t index = 0; index < std::min(bytes, 8U); ++index) {
      context_.local->at(call_.lane, offset + index) = static_cast<std::byte>(bits >> 8 * index);
    }
  }

 private:
  DecodedFunction::StackVariable stackVariable(uint32_t local) const {
    const auto [offset, bytes] = call_.frame.function->decoded().locals[local];
    return {call_.frame.stackBegin + offset, bytes};
  }

  std::byte byteAt(uint64_t address) const {
    const Target target = context_.plan.targetOf(isa::Space::generic, address);
    if (target.space == isa::Space::local && target.address < context_.stackEnd) {
      const auto offset = static_cast<uint32_t>(target.address);
      if (context_.tracing) context_.observers.values->willPrint(call_.site, context_, call_.lane, offset);
      return context_.local->at(call_.lane, offset);
    }
    const Region* region = context_.plan.regionAt(target);
    if (region == nullptr) faultOutOfBounds(context_, {.site = call_.site, .bytes = 1}, call_.lane, target);
    const uint64_t place = region->storage + (target.address - region->address);
    return target.space == isa::Space::shared ? context_.sharedForLoads[place]
                                              : *reinterpret_cast<const std::byte*>(place);
  }

  const SystemCallSite& call_;
  Context& context_;
};

uint64_t allocateFromHeap(Device& device, uint64_t bytes) {
  DeviceHeap& heap = device.heap();
  if (bytes == 0 || bytes > heap.bytesLeft) return 0;
  heap.bytesLeft -= bytes;
  Region& block = device.memory().allocate("a block from malloc", bytes);
  block.isOutput = false;
  return *heap.addresses.insert(block.address).first;
}

void returnToHeap(const SystemCallSite& call, uint64_t address) {
  if (address == 0) return;
  Device& device = call.context.plan.device;
  if (device.heap().addresses.erase(address) == 0) {
    call.context.fault(FindingKind::invalidFree, call.site, call.lane, cause::InvalidDeviceFree{});
  }
  if (const Region* block = device.memory().find(address)) device.heap().bytesLeft += block->bytes;
  device.memory().release(address);
}

Finding failedAssertion(const SystemCallSite& call, const Caller& caller) {
  FindingSite site = call.context.siteOf(call.site, call.lane);
  // An assertion knows its line even where the PTX has none.
  if (call.context.plan.program.module->files.empty()) {
    site.source = {caller.text(caller.argument(1)), static_cast<uint32_t>(caller.argument(2))};
  }
  return {.kind = FindingKind::assertion,
          .cause = cause::FailedAssertion{caller.text(caller.argument(0)), caller.text(caller.argument(3))},
          .sites = {site}};
}

}  // namespace

void makeSystemCall(SystemCall systemCall, const SystemCallSite& call, std::string& printed) {
  const Caller caller(call);
  switch (systemCall) {
    case SystemCall::none: return;
    case SystemCall::print:
      return caller.setResult(devicePrintf(caller, caller.argument(0), caller.argument(1), printed));
    case SystemCall::allocate: return caller.setResult(allocateFromHeap(call.context.plan.device, caller.argument(0)));
    case SystemCall::free: return returnToHeap(call, caller.argument(0));
    case SystemCall::assertFail: throw Fault{failedAssertion(call, caller)};
  }
}

}  // namespace wc::exec
