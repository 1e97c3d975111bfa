#include "emulator/exec/launch_bounds.hpp"

#include <fmt/format.h>

#include "base/errors.hpp"

namespace wc::exec {

void checkLaunchBounds(const ptx::Function& kernel, Dim3 block) {
  if (kernel.maxThreads && block.volume() > kernel.maxThreads->volume()) {
    throw InputError(fmt::format("the block has {} threads, but the kernel's launch bounds allow {}", block.volume(),
                                 kernel.maxThreads->volume()));
  }
  if (const auto& required = kernel.requiredThreads; required && block != *required) {
    throw InputError(fmt::format("the kernel requires a block of {},{},{}", required->x, required->y, required->z));
  }
}

}  // namespace wc::exec
