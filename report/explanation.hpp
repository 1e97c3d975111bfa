// A result line by line: what each costs, how its warps' accesses lie in memory, and what is wrong with it.
// Advice always quotes the counts that caused it. docs/explain.md gives the thresholds.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/results/result.hpp"

namespace wc::report {

/// A line's loads, or its stores, that go to one buffer and cost alike: as a rule one expression, however unrolled.
struct LineAccess {
  bool isShared = false;
  uint64_t requests = 0;
  uint64_t transfers = 0;  ///< Sectors or wavefronts.
  uint64_t needed = 0;     ///< What they would be if lanes touched neighbouring elements.
  counts::AccessSample sample;
};

struct Advice {
  enum class Kind : uint8_t { uncoalesced, bankConflict, divergence };

  Kind kind = Kind::uncoalesced;
  std::string cause, cure;
};

/// "bank-conflict"
std::string_view nameOf(Advice::Kind kind);

struct LineExplanation {
  SourceLine source;
  counts::Counts counts;
  std::vector<LineAccess> accesses;  ///< The most wasteful first.
  std::vector<Advice> advice;        ///< At most one of each kind.
  bool mergeable = false;            ///< It has shared loads that ptxas can merge into wider ones.
};

/// One for each of `result.lines`, in their order.
std::vector<LineExplanation> explainLines(const engine::LaunchResult& result);

/// What lines are ranked by: warp instructions, sectors and wavefronts, added up. It is no time.
uint64_t costOf(const counts::Counts& counts);

/// The mean number of lanes that take part in an instruction.
double activeLanesOf(const counts::Counts& counts);

/// "neighbouring lanes are 4,096 bytes apart"
std::string layoutText(const counts::AccessSample& sample);

}  // namespace wc::report
