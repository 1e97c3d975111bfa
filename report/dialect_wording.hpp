// Findings and advice for those who write Triton, Numba or PyTorch, and so have no __syncthreads() to put anywhere.
#pragma once

#include <optional>
#include <string>

#include "counts/advice.hpp"
#include "engine/results/variant.hpp"

namespace wc::report {

using engine::Dialect;

/// The dialect's own sentence, where it has one.
std::optional<std::string> wordingIn(Dialect dialect, const Finding& finding);
std::string cureText(const counts::Advice& advice, Dialect dialect);

/// A sentence about CUDA C++, with the dialect's names for its functions.
std::string translated(std::string text, Dialect dialect);

}  // namespace wc::report
