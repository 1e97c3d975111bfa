// Kernels stride and scatter across large arrays, which costs a CPU a page walk for each lane unless its pages are
// huge.
#pragma once

#include <cstddef>

namespace wc::inline base {

/// Asks the system for huge pages under a block that has not been touched yet, if it is large enough to gain by them.
void preferHugePages(void* block, size_t bytes);

}  // namespace wc::inline base
