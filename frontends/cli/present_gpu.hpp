// `compare` works for the GPU in this machine, whatever the default model is.
#pragma once

#include "frontends/cli/common_options.hpp"

namespace wc::cli {

/// Has source compiled for that GPU and, unless --gpu has chosen one, takes its model or the nearest that we have.
/// Does nothing where there is no GPU, so that a slip in the input is still reported first.
void aimAtPresentGpu(CommonRequest& request);

/// Of the built-in ones.
counts::GpuModel nearestModel(const cuda::GpuInfo& gpu);

}  // namespace wc::cli
