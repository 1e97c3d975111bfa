// What a kernel's own __launch_bounds__ and __cluster_dims__ allow of a launch.
#pragma once

#include "emulator/ptx/module.hpp"

namespace wc::exec {

/// Throws InputError, naming the bound.
void checkLaunchBounds(const ptx::Function& kernel, Dim3 block);

/// The geometry with the cluster that the kernel fixes, if it does. Throws InputError if the two disagree.
Geometry withClusterOf(const ptx::Function& kernel, Geometry geometry);

}  // namespace wc::exec
