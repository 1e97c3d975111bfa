#include "cuda_backend/gpu_launch.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <cstring>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/errors.hpp"
#include "emulator/launch/tensor_map.hpp"

namespace wc::cuda {
namespace {

Scalar encodeOnGpu(const Driver& driver, const TensorMap& map) {
  alignas(128) std::array<std::byte, sizeof(TensorMap)> encoded{};
  std::array<uint32_t, TensorMap::mostDimensions> box{}, steps{};
  std::array<int, 3> lower{}, upper{};
  std::ranges::copy(map.box, box.begin());
  std::ranges::copy(map.steps, steps.begin());
  std::ranges::copy(map.lowerCorner, lower.begin());
  std::ranges::copy(map.upperCorner, upper.begin());
  const auto encode = [&](const auto& call, auto... shape) {
    const int status =
        call.attempt(reinterpret_cast<CUtensorMap_st*>(encoded.data()), static_cast<int>(map.type), map.rank(),
                     reinterpret_cast<void*>(map.address), map.extents.data(), map.strides.data(), shape...,
                     steps.data(), map.interleave, map.swizzle, map.promotion, map.fill);
    if (status == cu::invalidValue) throw InputError(fmt::format("{} refused a tensor map", driver.info().name));
    call.check(status);
  };
  if (map.isIm2col != 0) {
    encode(driver.encodeIm2colMap, lower.data(), upper.data(), box[0], box[1]);
  } else {
    encode(driver.encodeTiledMap, box.data());
  }
  return Scalar::of(encoded);
}

}  // namespace

GpuLaunch::GpuLaunch(const Driver& driver, const GpuModule& module, Launch& launch)
    : driver_(driver),
      module_(module),
      launch_(launch),
      function_(module.kernel(launch.kernel)),
      cooperative_(module.outline().syncsGrid) {
  placeArguments();
  checkArguments();
  placeVariables();
  allowSharedMemory();
  chooseCluster();
  restoreInputs();
}

void GpuLaunch::placeArguments() {
  const auto place = [&](Buffer& buffer) {
    const cu::Address address = allocations_.emplace_back(driver_, buffer.bytes.size()).address();
    if (!buffer.bytes.empty()) areas_.push_back({address, buffer.bytes, buffer.written, &buffer});
    return address;
  };
  for (Argument& argument : launch_.arguments) {
    if (auto* buffer = std::get_if<Buffer>(&argument)) {
      const cu::Address address = place(*buffer);
      const std::optional<TensorMap> map = tensorMapOf(launch_, values_.size(), address);
      values_.push_back(map ? encodeOnGpu(driver_, *map) : Scalar::of(address));
    } else if (const std::optional<TensorMap> map = tensorMapOf(launch_, values_.size(), 0)) {
      values_.push_back(encodeOnGpu(driver_, *map));  // Its tensor is on the GPU already.
    } else {
      values_.push_back(std::get<Scalar>(argument));
    }
  }
  for (FieldBuffer& field : launch_.fields) {
    const cu::Address address = place(field.buffer);
    std::memcpy(&values_[field.argument].bytes[field.offset], &address, sizeof address);
  }
  for (Scalar& value : values_) parameters_.push_back(value.bytes.data());
}

/// The driver would read past an argument that is missing or short. Before CUDA 12.4 it cannot be asked.
void GpuLaunch::checkArguments() const {
  if (!driver_.getParameter.exists()) return;
  std::vector<size_t> wanted, given;
  for (size_t offset = 0, bytes = 0;; wanted.push_back(bytes)) {
    const int status = driver_.getParameter.attempt(function_, wanted.size(), &offset, &bytes);
    if (status == cu::invalidValue) break;
    driver_.getParameter.check(status);
  }
  given.reserve(values_.size());
  for (const Scalar& value : values_) given.push_back(value.bytes.size());
  if (given == wanted) return;
  throw InputError(fmt::format("the parameters of {} are ({}) bytes wide, but the launch passes ({})", launch_.kernel,
                               fmt::join(wanted, ", "), fmt::join(given, ", ")));
}

void GpuLaunch::placeVariables() {
  const auto& variables = module_.variables();

  for (const auto& [name, variable] : variables) areas_.push_back({variable.address, variable.initial, true, nullptr});
  for (Buffer& symbol : launch_.symbols) {
    const auto found = variables.find(symbol.name);
    if (found == variables.end()) {
      throw InputError(fmt::format("there is no __device__ or __constant__ variable named '{}'", symbol.name));
    }
    const GpuModule::Variable& variable = found->second;
    if (symbol.bytes.size() > variable.initial.size()) {
      throw InputError(fmt::format("'{}' holds {} bytes, but {} were given", symbol.name, variable.initial.size(),
                                   symbol.bytes.size()));
    }
    if (symbol.bytes.empty()) continue;
    // A symbol may fill just the start of its variable; the rest keeps its initial value.
    for (Area& area : areas_) {
      if (area.address != variable.address) continue;
      area.address += symbol.bytes.size();
      area.start = area.start.subspan(std::min(area.start.size(), symbol.bytes.size()));
    }
    areas_.push_back({variable.address, symbol.bytes, true, &symbol});
  }
  std::erase_if(areas_, [](const Area& area) { return area.start.empty(); });
}

/// Beyond 48 KB, static and dynamic together, a kernel must opt in.
void GpuLaunch::allowSharedMemory() const {
  const uint32_t bytes = launch_.geometry.dynamicSharedBytes;
  int allowed = 0;
  driver_.getFunctionAttribute(&allowed, cu::maxDynamicSharedBytes, function_);
  if (bytes <= static_cast<uint32_t>(allowed)) return;
  const int status = driver_.setFunctionAttribute.attempt(function_, cu::maxDynamicSharedBytes,
                                                          static_cast<int>(std::min<uint32_t>(bytes, INT_MAX)));
  if (status == cu::invalidValue) {
    throw InputError(
        fmt::format("{} cannot give {} {} bytes of dynamic shared memory", driver_.info().name, launch_.kernel, bytes));
  }
  driver_.setFunctionAttribute.check(status);
}

/// A kernel that fixes its own cluster has these attributes already, and they cannot be set.
void GpuLaunch::chooseCluster() const {
  constexpr uint64_t mostPortableBlocks = 8;
  const std::optional<Dim3>& cluster = launch_.geometry.cluster;
  if (!cluster) return;
  if (cluster->volume() > mostPortableBlocks) driver_.setFunctionAttribute(function_, cu::nonPortableClusterAllowed, 1);
  int attribute = cu::requiredClusterWidth;
  for (const uint32_t extent : {cluster->x, cluster->y, cluster->z}) {
    int present = 0;
    driver_.getFunctionAttribute(&present, attribute, function_);
    if (present != static_cast<int>(extent))
      driver_.setFunctionAttribute(function_, attribute, static_cast<int>(extent));
    ++attribute;
  }
}

void GpuLaunch::queue() {
  const Dim3 grid = launch_.geometry.grid, block = launch_.geometry.block;
  const uint32_t shared = launch_.geometry.dynamicSharedBytes;
  if (cooperative_) {
    const int status = driver_.launchCooperative.attempt(function_, grid.x, grid.y, grid.z, block.x, block.y, block.z,
                                                         shared, driver_.stream(), parameters_.data());
    if (status == cu::success) return;
    // It may be another kernel of the module that synchronizes its grid.
    if (status != cu::cooperativeLaunchTooLarge) explainRefusal(status);
    cooperative_ = false;
  }
  const int status = driver_.launch.attempt(function_, grid.x, grid.y, grid.z, block.x, block.y, block.z, shared,
                                            driver_.stream(), parameters_.data(), nullptr);
  if (status != cu::success) explainRefusal(status);
}

void GpuLaunch::explainRefusal(int status) const {
  if (status != cu::invalidValue && status != cu::launchOutOfResources) {
    driver_.fail(cooperative_ ? "cuLaunchCooperativeKernel" : "cuLaunchKernel", status);
  }
  int mostThreads = 0;
  driver_.getFunctionAttribute(&mostThreads, cu::maxThreadsPerBlock, function_);
  const uint64_t threads = launch_.geometry.block.volume();
  const std::string cause =
      threads > static_cast<uint64_t>(mostThreads)
          ? fmt::format("its registers and launch bounds allow {} threads in a block, not {}", mostThreads, threads)
          : driver_.describe(status);
  throw InputError(fmt::format("{} refused to launch {}: {}", driver_.info().name, launch_.kernel, cause));
}

void GpuLaunch::run() {
  queue();
  const int status = driver_.synchronize.attempt(driver_.stream());
  if (status == cu::success) return;
  throw GpuError(fmt::format("{} failed on {}: {}", launch_.kernel, driver_.info().name, driver_.describe(status)));
}

bool GpuLaunch::feedsOnItsOutput() const {
  Bytes now;
  return std::ranges::any_of(areas_, [&](const Area& area) {
    // A kernel reads what is meant as an output only to count in it, as an append buffer's cursor does.
    if (!area.isInput && !module_.outline().hasAtomics) return false;
    now.resize(area.start.size());
    driver_.copyToHost(now.data(), area.address, now.size());
    return std::memcmp(now.data(), area.start.data(), now.size()) != 0;
  });
}

void GpuLaunch::restoreInputs() const {
  for (const Area& area : areas_) driver_.copyToDevice(area.address, area.start.data(), area.start.size());
}

void GpuLaunch::keepResults() {
  for (const Area& area : areas_) {
    if (area.result != nullptr) driver_.copyToHost(area.result->bytes.data(), area.address, area.start.size());
  }
}

}  // namespace wc::cuda
