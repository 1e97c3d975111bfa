// Memory and events that processes share. Each process has a device of its own, which does its work within the call
// that asks for it. So whatever an event of another process has recorded is done already.
#include <algorithm>
#include <cstring>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include "emulator/isa/texture.hpp"
#include "frontends/cudart/runtime.hpp"

namespace wc::cudart {
namespace {

/// What a handle holds. For memory, it names an open file of the owner.
struct SharedName {
  static constexpr uint64_t expectedMark = 0x746e756f'63707277;

  uint64_t mark = expectedMark;
  int process = getpid(), descriptor = -1;
  uint64_t file = 0;

  template <class Handle>
  static SharedName in(const Handle& handle) {
    SharedName name;
    std::memcpy(static_cast<void*>(&name), &handle, sizeof name);
    require(name.mark == expectedMark);
    require(name.process != getpid(), cudaErrorDeviceUninitialized);
    return name;
  }

  template <class Handle>
  void writeTo(Handle& handle) const {
    handle = {};
    std::memcpy(&handle, this, sizeof *this);
  }
};

uint64_t numberOfFile(const Descriptor& file) {
  struct stat status {};
  return fstat(file.get(), &status) == 0 ? status.st_ino : 0;
}

}  // namespace

extern "C" {

cudaError_t cudaIpcGetMemHandle(cudaIpcMemHandle_t* handle, void* pointer) {
  bool hasTexture = false;
  const cudaError_t status = serve(Needs::device, [&](Runtime& runtime) {
    const exec::Region* region = runtime.device.allocations().regionAt(addressOf(pointer));
    require(handle != nullptr && region != nullptr && !runtime.objects->pooled.contains(region->address));
    // It would go on reading the bytes where they were.
    hasTexture = std::ranges::any_of(runtime.objects->textures, [&](const auto& texture) {
      return region->holds(isa::textureBehind(texture.first).address, 1);
    });
    if (hasTexture) return;
    runtime.finishWaitingKernels();
    const Descriptor& file = runtime.device.virtualMemory().share(region->address).file;
    SharedName{.descriptor = file.get(), .file = numberOfFile(file)}.writeTo(*handle);
  });
  return hasTexture ? failMissingCall("cudaIpcGetMemHandle for the memory of a texture") : status;
}

cudaError_t cudaIpcOpenMemHandle(void** pointer, cudaIpcMemHandle_t handle, unsigned flags) {
  const char* const call = nameOfCall(__func__);
  return serve(Needs::device, [&](Runtime& runtime) {
    require(pointer != nullptr && flags <= cudaIpcMemLazyEnablePeerAccess);
    const auto name = SharedName::in(handle);
    Opened& opened = runtime.objects->opened[name.file];
    if (opened.count == 0) {
      const std::string path = fmt::format("/proc/{}/fd/{}", name.process, name.descriptor);
      struct stat status {};
      require(stat(path.c_str(), &status) == 0 && status.st_ino == name.file, cudaErrorInvalidResourceHandle);
      opened.address = runtime.device.virtualMemory().open(
          call, engine::PhysicalMemory::behind(Descriptor(open(path.c_str(), O_RDWR | O_CLOEXEC))));
    }
    ++opened.count;
    *pointer = reinterpret_cast<void*>(opened.address);
  });
}

cudaError_t cudaIpcCloseMemHandle(void* pointer) {
  return serve(Needs::device, [&](Runtime& runtime) {
    runtime.waitFor(engine::VectorClock(runtime.device.streams().all()));
    auto& opened = runtime.objects->opened;
    const auto found = std::ranges::find_if(opened, [&](const auto& entry) {
      return entry.second.count != 0 && entry.second.address == addressOf(pointer);
    });
    require(found != opened.end());
    if (--found->second.count != 0) return;
    opened.erase(found);
    runtime.device.virtualMemory().close(addressOf(pointer));
  });
}

cudaError_t cudaIpcGetEventHandle(cudaIpcEventHandle_t* handle, cudaEvent_t event) {
  return serve(Needs::device, [&](Runtime& runtime) {
    require(runtime.objects->shareableEvents.contains(handleOf(event)), cudaErrorInvalidResourceHandle);
    SharedName().writeTo(output(handle));
  });
}

cudaError_t cudaIpcOpenEventHandle(cudaEvent_t* event, cudaIpcEventHandle_t handle) {
  return serve(Needs::device, [&](Runtime& runtime) {
    require(event != nullptr);
    SharedName::in(handle);
    const engine::EventHandle opened = runtime.device.streams().createEvent(false);
    runtime.device.streams()[opened].wasRecorded = true;
    *event = reinterpret_cast<cudaEvent_t>(opened);
  });
}

}  // extern "C"

}  // namespace wc::cudart
