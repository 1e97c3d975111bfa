// Holds a public Launch against the kernel's signature, and turns it into the launch that both machines take.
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
