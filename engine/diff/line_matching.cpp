#include "engine/diff/line_matching.hpp"

#include <algorithm>
#include <bit>
#include <cctype>
#include <functional>
#include <map>
#include <string_view>

namespace wc::engine {
namespace {

constexpr size_t unpaired = SIZE_MAX;

/// What lines are compared by.
struct LineTraits {
  const counts::Counts* counts = nullptr;
  uint64_t nonzero = 0;       ///< A bit for each count.
  std::vector<size_t> words;  ///< Hashed and sorted.
  size_t partner = unpaired;
};

std::vector<size_t> hashedWords(std::string_view text) {
  const auto isInWord = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  std::vector<size_t> words;
  for (auto at = text.begin(); (at = std::find_if(at, text.end(), isInWord)) != text.end();) {
    const auto end = std::find_if_not(at, text.end(), isInWord);
    words.push_back(std::hash<std::string_view>()({at, end}));
    at = end;
  }
  std::ranges::sort(words);
  return words;
}

std::vector<LineTraits> traitsOf(std::span<const StoredLine> lines) {
  std::vector<LineTraits> traits;
  traits.reserve(lines.size());
  for (const StoredLine& line : lines) {
    uint64_t nonzero = 0;
    for (const counts::Metric& metric : counts::metrics()) nonzero = 2 * nonzero + (line.counts.*metric.member != 0);
    traits.push_back({&line.counts, nonzero, hashedWords(line.text)});
  }
  return traits;
}

/// Dice's coefficient.
double sharedWords(const std::vector<size_t>& a, const std::vector<size_t>& b) {
  size_t shared = 0;
  for (size_t i = 0, j = 0; i < a.size() && j < b.size();) {
    const size_t least = std::min(a[i], b[j]);
    shared += a[i] == b[j] ? 1 : 0;
    i += a[i] == least ? 1 : 0;
    j += b[j] == least ? 1 : 0;
  }
  return 2.0 * shared / (a.size() + b.size());
}

/// Above 0 if the two may be one line. Doing the same kinds of thing is enough where there is no text.
double likenessOf(const LineTraits& a, const LineTraits& b) {
  const double kinds = std::popcount(a.nonzero & b.nonzero) / std::max(1.0, 1.0 * std::popcount(a.nonzero | b.nonzero));
  const double byCounts = kinds + (a.counts->threadInstructions == b.counts->threadInstructions ? 0.25 : 0) +
                          (a.nonzero == b.nonzero && *a.counts == *b.counts ? 0.25 : 0);
  if (a.words.empty() || b.words.empty()) return byCounts - 0.5;
  return 2 * sharedWords(a.words, b.words) + byCounts / 2 - 1;
}

void pairUniqueTexts(std::span<const StoredLine> before, std::span<const StoredLine> after,
                     std::vector<LineTraits>& older, std::vector<LineTraits>& newer) {
  std::map<std::string, std::pair<std::vector<size_t>, std::vector<size_t>>> byText;
  const auto keyOf = [](std::string text) {
    std::erase(text, ' ');
    return text;
  };
  for (size_t i = 0; i < before.size(); ++i) byText[keyOf(before[i].text)].first.push_back(i);
  for (size_t j = 0; j < after.size(); ++j) byText[keyOf(after[j].text)].second.push_back(j);
  for (const auto& [text, places] : byText) {
    if (text.empty() || places.first.size() != 1 || places.second.size() != 1) continue;
    older[places.first[0]].partner = places.second[0];
    newer[places.second[0]].partner = places.first[0];
  }
}

/// Needleman and Wunsch's alignment, in a band around the diagonal where there are thousands of lines. Pairs that are
/// already made take part, and so keep the others in their neighbourhood.
void alignRest(std::vector<LineTraits>& older, std::vector<LineTraits>& newer) {
  constexpr size_t mostCells = 4'000'000;
  constexpr double madePair = 2;
  const size_t width = std::clamp<size_t>(mostCells / older.size(), 1, newer.size());
  const auto startOf = [&](size_t i) { return (newer.size() - width) * i / std::max<size_t>(1, older.size() - 1); };
  const auto gainOf = [&](size_t i, size_t j) {
    if (older[i].partner == unpaired && newer[j].partner == unpaired) return likenessOf(older[i], newer[j]);
    return older[i].partner == j ? madePair : 0;
  };

  // best(i, j) is the highest sum of gains among the first i and the first j lines.
  std::vector<double> cells(older.size() * width);
  const auto best = [&](size_t i, size_t j) {
    while (i > 0 && j <= startOf(i - 1)) i = j == 0 ? 0 : i - 1;
    return i == 0 ? 0 : cells[(i - 1) * width + std::min(j - 1 - startOf(i - 1), width - 1)];
  };
  for (size_t i = 0; i < older.size(); ++i) {
    for (size_t start = startOf(i), j = start; j < start + width; ++j) {
      const double skipping = std::max(best(i, j + 1), j > start ? best(i + 1, j) : 0);
      cells[i * width + j - start] = std::max(skipping, best(i, j) + gainOf(i, j));
    }
  }
  for (size_t i = older.size(), j = newer.size(); i > 0 && j > 0;) {
    if (best(i, j) == best(i - 1, j)) {
      --i;
    } else if (best(i, j) == best(i, j - 1)) {
      --j;
    } else {
      older[--i].partner = --j;
      newer[j].partner = i;
    }
  }
}

}  // namespace

std::vector<LinePair> matchLines(std::span<const StoredLine> before, std::span<const StoredLine> after) {
  std::vector<LineTraits> older = traitsOf(before), newer = traitsOf(after);
  pairUniqueTexts(before, after, older, newer);
  if (!older.empty() && !newer.empty()) alignRest(older, newer);

  std::vector<LinePair> pairs;
  for (size_t j = 0; j < after.size(); ++j) {
    pairs.push_back({newer[j].partner == unpaired ? nullptr : &before[newer[j].partner], &after[j]});
  }
  for (size_t i = 0; i < before.size(); ++i) {
    if (older[i].partner == unpaired) pairs.push_back({&before[i], nullptr});
  }
  return pairs;
}

}  // namespace wc::engine
