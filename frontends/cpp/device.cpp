// The public Device.
#include <algorithm>
#include <map>
#include <mutex>

#include <fmt/format.h>
#include <warpcount/warpcount.hpp>

#include "base/input.hpp"
#include "frontends/cpp/binding.hpp"
#include "frontends/cpp/loaded.hpp"

namespace warpcount {

struct detail::DeviceState {
  std::mutex turn;
  wc::exec::Device emulator;
  std::map<const wc::ptx::Module*, wc::exec::LoadedModule*> modules;  ///< Each keeps its key alive.
  uint64_t buffersMade = 0;
};

Device::Device() : state_(std::make_shared<detail::DeviceState>()) {}

Device::Buffer Device::allocate(const detail::View& shape, const std::string& name) {
  const size_t count = shape.rows * shape.columns;
  if (count > wc::machineMemoryBytes() / shape.elementBytes) {
    throw InputError(fmt::format("this machine has too little memory for {} elements", count));
  }
  const auto allocation = std::make_shared<detail::Allocation>();
  const std::lock_guard lock(state_->turn);
  const std::string usualName = fmt::format("buffer{}", ++state_->buffersMade);
  wc::exec::Region& region =
      state_->emulator.memory().allocate(name.empty() ? usualName : name, count * shape.elementBytes);
  region.elementBytes = static_cast<uint32_t>(shape.elementBytes);
  *allocation = {state_,
                 region.address,
                 {nullptr, shape.element, shape.elementBytes, 1, count, 0, 1},
                 wc::Cleanup([&state = *state_, address = region.address] {
                   const std::lock_guard turn(state.turn);
                   state.emulator.memory().release(address);
                 })};
  return Buffer(allocation);
}

Device::Buffer Device::place(const Argument& data, const std::string& name) {
  Buffer buffer = allocate(detail::Access::dataOf(data).view, name);
  buffer.copy(data);
  return buffer;
}

Result Device::emulate(const Module& module, const Launch& launch, const EmulateOptions& options) {
  const detail::Loaded& loaded = *module.loaded_;
  return loaded.emulate(launch, options, state_.get(), [&](wc::Launch& bound, const wc::engine::RunOptions& run) {
    const std::lock_guard lock(state_->turn);
    wc::exec::LoadedModule*& here = state_->modules[loaded.syntax.get()];
    if (here == nullptr) here = &state_->emulator.load(loaded.syntax);
    return wc::engine::runLaunch(state_->emulator, *here, bound, run);
  });
}

Device::Buffer::operator Argument() const {
  return detail::Access::holding<Argument>(std::make_shared<const detail::ArgumentData>(
      detail::ArgumentData{detail::Use::onDevice, allocation_->shape, {}, allocation_}));
}

void Device::Buffer::copy(const Argument& data) const {
  const detail::ArgumentData& host = detail::Access::dataOf(data);
  const detail::View &ours = allocation_->shape, &theirs = host.view;
  const std::lock_guard lock(allocation_->device->turn);
  const wc::exec::Region* region = allocation_->device->emulator.memory().find(allocation_->address);
  if (theirs.element != ours.element || theirs.elementBytes != ours.elementBytes) {
    throw InputError("the data has another type of element than the buffer");
  }
  if (const size_t count = theirs.rows * theirs.columns; count != ours.columns) {
    throw InputError(fmt::format("the buffer has {} elements, but the data has {}", ours.columns, count));
  }
  if (ours.columns == 0) return;
  const std::span<std::byte> storage = wc::exec::GlobalMemory::storageOf(*region);
  if (host.isOutput()) return detail::unpack(storage, theirs);
  std::ranges::copy(host.copy, storage.begin());
  region->markWritten(0, region->bytes);
}

}  // namespace warpcount
