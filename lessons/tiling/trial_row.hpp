// What `device` and `ladder` both say of trials.
#pragma once

#include <string>
#include <vector>

#include "lessons/tiling/product_bench.hpp"

namespace wc::lessons {

/// The checker's verdict on the GPU's result: `ok`, `mismatches` and `rowsChecked`.
report::Json checkerJson(const Trial& trial);

/// The keys that end a row: the checker's, the comparisons, and the counts.
report::Json evidenceJson(const Trial& trial);

/// Sentences on how far the GPU bore out the emulator in these trials.
std::string agreementVerdict(const std::vector<const Trial*>& trials);

}  // namespace wc::lessons
