#include "engine/device_pool.hpp"

#include <algorithm>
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
      const exec::Region* region = module_.symbol(variable.name);
      if (region == nullptr) continue;
      const std::span<std::byte> storage = exec::GlobalMemory::storageOf(*region);
      bytes += storage.size();
      if (bytes > mostBytesRestored) launchesLeft_ = 1;
      if (launchesLeft_ > 1) firstValues_.emplace_back(storage, Bytes(storage.begin(), storage.end()));
    }
  }

  LaunchResult run(Launch& launch, const RunOptions& options) { return runLaunch(device_, module_, launch, options); }

  /// False if it cannot be made as good as new.
  bool restore() {
    if (--launchesLeft_ == 0 || !device_.heap().addresses.empty()) return false;
    device_.heap() = {};
    for (const auto& [storage, value] : firstValues_) std::ranges::copy(value, storage.begin());
    return true;
  }

  /// A forked child has the device, but not its workers.
  bool isInherited() const { return process_ != getpid(); }

 private:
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
