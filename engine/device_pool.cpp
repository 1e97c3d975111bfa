#include "engine/device_pool.hpp"

#include <algorithm>
#include <cstring>
#include <tuple>
#include <utility>

#include <unistd.h>

#include "emulator/exec/loaded_module.hpp"

namespace wc::engine {

class DevicePool::Member {
 public:
  explicit Member(std::shared_ptr<const ptx::Module> syntax) : module_(device_.load(std::move(syntax))) {
    // Beyond this, a new device's untouched pages cost less than a copy.
    constexpr uint64_t mostBytesRestored = 1 << 20;
    uint64_t bytes = 0;
    for (const ptx::Variable& variable : module_.syntax().variables) {
      const std::span<std::byte> storage = storageOf(variable.name);
      bytes += storage.size();
      if (bytes > mostBytesRestored) launchesLeft_ = 1;
      if (launchesLeft_ > 1) firstValues_.emplace_back(storage, Bytes(storage.begin(), storage.end()));
    }
  }

  LaunchResult run(Launch& launch, const RunOptions& options) {
    const exec::DeviceLaunch onDevice = exec::attachArguments(device_.memory(), launch);
    for (const Buffer& symbol : launch.symbols) {
      if (symbol.written) std::copy(symbol.bytes.begin(), symbol.bytes.end(), storageOf(symbol.name).begin());
    }
    LaunchResult result = runLaunch(device_, module_, onDevice, options);
    for (Buffer& symbol : launch.symbols)
      std::copy_n(storageOf(symbol.name).begin(), symbol.bytes.size(), symbol.bytes.begin());
    for (size_t index = 0; index < launch.arguments.size(); ++index) {
      if (std::holds_alternative<Buffer>(launch.arguments[index])) detach(onDevice.arguments[index]);
    }
    return result;
  }

  /// False if it cannot be made as good as new.
  bool restore() {
    if (--launchesLeft_ == 0 || !device_.heap().addresses.empty()) return false;
    device_.heap() = {};
    for (const auto& [storage, value] : firstValues_) std::copy(value.begin(), value.end(), storage.begin());
    return true;
  }

  /// A forked child has the device, but not its workers.
  bool isInherited() const { return process_ != getpid(); }

 private:
  std::span<std::byte> storageOf(std::string_view variable) const {
    const exec::Region* region = module_.symbol(variable);
    return region != nullptr ? exec::GlobalMemory::storageOf(*region) : std::span<std::byte>();
  }

  void detach(const Scalar& pointer) {
    uint64_t address = 0;
    std::memcpy(&address, pointer.bytes.data(), sizeof address);
    device_.memory().release(address);
  }

  exec::Device device_;
  exec::LoadedModule& module_;
  std::vector<std::pair<std::span<std::byte>, Bytes>> firstValues_;
  uint32_t launchesLeft_ = 100;  ///< A device gives out no address twice, so it must not serve for ever.
  pid_t process_ = getpid();
};

DevicePool::DevicePool(std::shared_ptr<const ptx::Module> module) : module_(std::move(module)) {}

DevicePool::~DevicePool() {
  while (takeIdle()) continue;
}

std::unique_ptr<DevicePool::Member> DevicePool::takeIdle() {
  const std::lock_guard lock(mutex_);
  while (!idle_.empty()) {
    std::unique_ptr<Member> member = std::move(idle_.back());
    idle_.pop_back();
    if (!member->isInherited()) return member;
    std::ignore = member.release();  // Its destructor would wait for the parent's threads.
  }
  return nullptr;
}

LaunchResult DevicePool::run(Launch& launch, const RunOptions& options) {
  std::unique_ptr<Member> member = takeIdle();
  if (!member) member = std::make_unique<Member>(module_);
  LaunchResult result = member->run(launch, options);
  if (member->restore()) {
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(member));
  }
  return result;
}

}  // namespace wc::engine
