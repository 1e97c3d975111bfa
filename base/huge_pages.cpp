#include "base/huge_pages.hpp"

#include <cstdint>

#include <sys/mman.h>

namespace wc::inline base {

void preferHugePages(void* block, size_t bytes) {
  // A far larger block may be used only here and there, and each touch would then cost a whole huge page.
  constexpr size_t hugePage = size_t{2} << 20, largest = size_t{1} << 30;
  if (bytes < 2 * hugePage || bytes > largest) return;
  const size_t skipped = -reinterpret_cast<uintptr_t>(block) % hugePage;
  madvise(static_cast<char*>(block) + skipped, (bytes - skipped) / hugePage * hugePage, MADV_HUGEPAGE);
}

}  // namespace wc::inline base
