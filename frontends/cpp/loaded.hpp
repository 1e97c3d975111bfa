// What a Module stands for, and the emulation of one public Launch of it.
#pragma once

#include <functional>

#include <warpcount/warpcount.hpp>

#include "cuda_backend/ptxas.hpp"
#include "engine/device_pool.hpp"

namespace warpcount::detail {

struct Loaded {
  using Run = std::function<wc::engine::LaunchResult(wc::Launch&, const wc::engine::RunOptions&)>;

  explicit Loaded(std::shared_ptr<const wc::ptx::Module> parsed) : syntax(parsed), devices(std::move(parsed)) {}

  /// `run` does the launch itself, on `device` if there is one.
  Result emulate(const Launch& launch, const EmulateOptions& options, const DeviceState* device, const Run& run) const;

  std::shared_ptr<const wc::ptx::Module> syntax;
  mutable wc::engine::DevicePool devices;

 private:
  mutable wc::cuda::Ptxas ptxas_;
};

}  // namespace warpcount::detail
