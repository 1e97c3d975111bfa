// Which line of one version of a kernel became which line of another. Their numbers say nothing, since lines move.
#pragma once

#include <span>
#include <vector>

#include "engine/diff/stored_result.hpp"

namespace wc::engine {

/// One of the two is null for a line that is only in the other version.
struct LinePair {
  const StoredLine *before = nullptr, *after = nullptr;
};

/// Lines whose text is the same and stands once on each side are a pair, wherever they are. The rest are aligned in
/// their order, by how alike their words and their counts are; without text, by counts alone.
std::vector<LinePair> matchLines(std::span<const StoredLine> before, std::span<const StoredLine> after);

}  // namespace wc::engine
