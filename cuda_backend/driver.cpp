#include "cuda_backend/driver.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/files.hpp"

namespace wc::cuda {
namespace {

LibrarySearch driverSearch() {
  return {.title = "no GPU: NVIDIA's driver",
          .variable = "WARPCOUNT_LIBCUDA",
          .fileNames = {"libcuda.so.1"},
          .folders = {"/usr/lib/wsl/lib", "/usr/local/nvidia/lib64", "/run/opengl-driver/lib"},
          .remedy = "on a machine with an NVIDIA GPU, install the driver or give the container access to it"};
}

/// "580.95.05". No call returns it, but the library is named after it and the kernel module shows it.
std::string driverRelease(const std::string& libraryPath) {
  constexpr std::string_view stem = "libcuda.so.";
  const size_t start = libraryPath.rfind(stem);
  if (start == std::string::npos) return "";
  std::string release = libraryPath.substr(start + stem.size());
  if (std::ranges::count(release, '.') > 0 && !release.starts_with("1.")) return release;
  const std::string moduleVersion = "/sys/module/nvidia/version";
  release = isFile(moduleVersion) ? readFile(moduleVersion) : "";
  return release.substr(0, release.find('\n'));
}

}  // namespace

Driver::Driver() : NativeLibrary(driverSearch()) {
  const int status = init.attempt(0);
  if (status == cu::noDevice) {
    throw MissingError("no GPU: NVIDIA's driver sees none; check nvidia-smi and CUDA_VISIBLE_DEVICES");
  }
  if (status != cu::success) {
    throw MissingError(fmt::format("no GPU: NVIDIA's driver did not start: cuInit: {}", describe(status)));
  }
  getVersion(&version_);
  int device = 0;
  getDevice(&device, 0);
  info_ = queryInfo(device);
  retainContext(&context_, device);
  contextOwner_ = Cleanup([this, device] { releaseContext.quietly(device); });
  const Cleanup current = enter();
  createStream(&stream_, 0);
}

Driver::~Driver() { destroyStream.quietly(stream_); }

GpuInfo Driver::queryInfo(int device) const {
  const auto attribute = [&](int which) {
    int value = 0;
    getDeviceAttribute(&value, which, device);
    return static_cast<uint32_t>(value);
  };
  std::array<char, 256> name{};
  getDeviceName(name.data(), name.size() - 1, device);
  const std::string cuda = fmt::format("CUDA {}.{}", cudaMajor(), version_ % 1000 / 10);
  const std::string release = driverRelease(path());
  return {.name = name.data(),
          .driver = release.empty() ? cuda : fmt::format("{} ({})", release, cuda),
          .architecture = attribute(cu::capabilityMajor) * 10 + attribute(cu::capabilityMinor),
          .multiprocessors = attribute(cu::multiprocessorCount),
          .clockKhz = attribute(cu::clockRate),
          .l2Bytes = attribute(cu::l2CacheSize)};
}

Cleanup Driver::enter() const {
  pushContext(context_);
  return Cleanup([this] {
    cu::Context popped = nullptr;
    popContext.quietly(&popped);
  });
}

std::string Driver::describe(int status) const {
  const char *name = nullptr, *meaning = nullptr;
  const bool known =
      getErrorName.attempt(status, &name) == cu::success && getErrorString.attempt(status, &meaning) == cu::success;
  return known ? fmt::format("{} ({})", meaning, name) : fmt::format("error {}", status);
}

void* Driver::lookUp(const char* name) const {
  void* function = find(name);
  // Drivers before CUDA 12.8 have only the first version of this call, whose parameters are the same.
  if (function == nullptr && std::string_view(name) == "cuEventElapsedTime_v2") {
    return find("cuEventElapsedTime");
  }
  return function;
}

void Driver::fail(const char* name, int status) const {
  throw GpuError(fmt::format("the GPU failed in {}: {}", name, describe(status)));
}

GpuAllocation::GpuAllocation(const Driver& driver, size_t bytes) {
  // The driver refuses to allocate nothing, but an empty buffer needs an address too.
  const int status = driver.allocate.attempt(&address_, std::max<size_t>(bytes, 1));
  if (status == cu::outOfMemory) {
    throw GpuError(fmt::format("{} is out of memory: it has no room for {} more bytes", driver.info().name, bytes));
  }
  driver.allocate.check(status);
  owner_ = Cleanup([&driver, held = address_] { driver.deallocate.quietly(held); });
}

GpuAllocation::GpuAllocation(const Driver& driver, std::span<const std::byte> contents)
    : GpuAllocation(driver, contents.size()) {
  if (!contents.empty()) driver.copyToDevice(address_, contents.data(), contents.size());
}

}  // namespace wc::cuda
