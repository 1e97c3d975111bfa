// Carries a public Launch to the engine's binder, and its outputs back to the caller's memory.
#pragma once

#include <warpcount/warpcount.hpp>

#include "emulator/launch/launch.hpp"
#include "emulator/ptx/module.hpp"

namespace warpcount::detail {

/// Throws wc::InputError.
wc::Launch bindLaunch(const wc::ptx::Module& module, const Launch& launch);

/// Copies what the kernel left in `bound` to the outputs of the launch that it was made from.
void deliverOutputs(const wc::Launch& bound, const Launch& launch);

}  // namespace warpcount::detail
