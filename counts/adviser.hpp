// The rules by which lines get advice.
#pragma once

#include <vector>

#include "counts/advice.hpp"

namespace wc::counts {

/// `lines` have their counts and accesses. `total` is the normal build's, if there is an `estimate`.
void advise(std::vector<LineExplanation>& lines, const Counts& total, Dim3 block, const Estimate* estimate);

}  // namespace wc::counts
