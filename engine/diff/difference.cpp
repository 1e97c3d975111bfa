#include "engine/diff/difference.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <tuple>

#include <fmt/format.h>

#include "counts/advice.hpp"

namespace wc::engine {
namespace {

std::vector<Change> changedFigures(const StoredKernel& before, const StoredKernel& after) {
  std::vector<Change> changes;
  for (const StoredKernel::Figure& now : after.figures) {
    const auto then = std::ranges::find(before.figures, now.key, &StoredKernel::Figure::key);
    if (then != before.figures.end() && then->value != now.value) changes.push_back({now.key, then->value, now.value});
  }
  return changes;
}

std::vector<LineDifference> changedLines(const KernelDifference& kernel, std::span<const LinePair> pairs) {
  std::vector<const counts::Metric*> common;
  for (const counts::Metric& metric : counts::metrics()) {
    const auto has = [&](const StoredKernel* side) {
      return std::ranges::count(side->figures, metric.key, &StoredKernel::Figure::key) != 0;
    };
    if (has(kernel.before) && has(kernel.after)) common.push_back(&metric);
  }
  const auto &earlier = kernel.before->prediction, &later = kernel.after->prediction;
  const bool isTimed = earlier && later && earlier->gpu == later->gpu;
  const auto costOf = [&](const StoredLine& line) {
    return isTimed ? line.microseconds : static_cast<double>(counts::costOf(line.counts));
  };
  const StoredLine absent;
  std::vector<LineDifference> lines;
  for (const LinePair& pair : pairs) {
    const StoredLine &then = pair.before != nullptr ? *pair.before : absent,
                     &now = pair.after != nullptr ? *pair.after : absent;
    LineDifference line{pair, {}, costOf(then), costOf(now), isTimed};
    for (const counts::Metric* metric : common) {
      const auto member = metric->member;
      const Change plain{std::string(metric->key), then.counts.*member, now.counts.*member};
      const Change built{"optimized." + plain.key, then.optimized.*member, now.optimized.*member};
      if (plain.before != plain.after) line.changes.push_back(plain);
      if (isTimed && built.before != built.after && (built.before != plain.before || built.after != plain.after))
        line.changes.push_back(built);
    }
    if (!line.changes.empty()) lines.push_back(std::move(line));
  }
  std::ranges::stable_sort(lines, std::greater(),
                           [](const LineDifference& line) { return std::abs(line.costAfter - line.costBefore); });
  return lines;
}

RemarkChanges changedRemarks(std::span<const StoredRemark> before, std::span<const StoredRemark> after,
                             std::span<const LinePair> pairs) {
  RemarkChanges changes;
  for (const StoredRemark& remark : after) changes.added.push_back(&remark);
  for (const StoredRemark& then : before) {
    const auto pair = std::ranges::find_if(
        pairs, [&](const LinePair& each) { return each.before != nullptr && each.before->source == then.place; });
    const auto now = std::ranges::find_if(changes.added, [&](const StoredRemark* each) {
      // Host code has no lines to match.
      const bool isThere = pair == pairs.end() || (pair->after != nullptr && pair->after->source == each->place);
      return isThere && each->kind == then.kind && each->severity == then.severity;
    });
    if (now == changes.added.end()) {
      changes.gone.push_back(&then);
    } else {
      changes.added.erase(now);
    }
  }
  return changes;
}

KernelDifference compareKernels(const StoredKernel* before, const StoredKernel* after) {
  KernelDifference difference{before, after};
  if (before == nullptr) difference.remarks = changedRemarks({}, after->remarks, {});
  if (after == nullptr) difference.remarks = changedRemarks(before->remarks, {}, {});
  if (before == nullptr || after == nullptr) return difference;
  const std::vector<LinePair> pairs = matchLines(before->lines, after->lines);
  difference.changes = changedFigures(*before, *after);
  difference.lines = changedLines(difference, pairs);
  difference.remarks = changedRemarks(before->remarks, after->remarks, pairs);
  return difference;
}

/// For each kernel of `after`, its partner or null.
std::vector<const StoredKernel*> partnersOf(const StoredResult& before, const StoredResult& after) {
  using Key = std::string (*)(const StoredKernel&);
  constexpr Key exact = [](const StoredKernel& kernel) { return kernel.name + '\n' + kernel.lets; };
  constexpr Key keys[] = {
      exact,
      [](const StoredKernel& kernel) { return kernel.entry + '\n' + kernel.lets; },
      [](const StoredKernel& kernel) { return kernel.name.substr(0, kernel.name.find('<')) + '\n' + kernel.lets; },
      [](const StoredKernel& kernel) { return kernel.name; },
      [](const StoredKernel& kernel) { return kernel.lets; },
      [](const StoredKernel&) { return std::string(); }};
  std::vector<const StoredKernel*> partners(after.kernels.size());
  for (const Key key : keys) {
    std::map<std::string, std::pair<std::vector<const StoredKernel*>, std::vector<size_t>>> groups;
    for (const StoredKernel& kernel : before.kernels) {
      if (std::ranges::count(partners, &kernel) == 0) groups[key(kernel)].first.push_back(&kernel);
    }
    for (size_t index = 0; index < partners.size(); ++index) {
      if (partners[index] == nullptr) groups[key(after.kernels[index])].second.push_back(index);
    }
    for (const auto& [shared, group] : groups) {
      const auto& [older, newer] = group;
      if (key != exact && (older.size() > 1 || newer.size() > 1)) continue;
      for (size_t i = 0; i < std::min(older.size(), newer.size()); ++i) partners[newer[i]] = older[i];
    }
  }
  return partners;
}

/// The line on which this count rose most, if it has lines.
std::vector<Verdict::Figure> largestRise(const KernelDifference& difference, const std::string& key) {
  std::vector<Verdict::Figure> largest;
  for (const LineDifference& line : difference.lines) {
    const auto change = std::ranges::find(line.changes, key, &Change::key);
    if (change == line.changes.end() || change->after < change->before) continue;
    const Rational rise(change->after - change->before);
    if (!largest.empty() && rise <= largest[0].value) continue;
    const SourceLine& place = line.after->source;
    largest = {{fmt::format("{}:{}", place.file.substr(place.file.rfind('/') + 1), place.line), rise}};
  }
  return largest;
}

}  // namespace

ResultDifference differenceOf(const StoredResult& before, const StoredResult& after) {
  ResultDifference difference{before, after, {}, changedRemarks(before.remarks, after.remarks, {})};
  const std::vector<const StoredKernel*> partners = partnersOf(before, after);
  for (size_t index = 0; index < partners.size(); ++index) {
    difference.kernels.push_back(compareKernels(partners[index], &after.kernels[index]));
  }
  for (const StoredKernel& kernel : before.kernels) {
    if (std::ranges::count(partners, &kernel) == 0) difference.kernels.push_back(compareKernels(&kernel, nullptr));
  }
  return difference;
}

bool coverAlike(const KernelDifference& difference) {
  const StoredKernel *before = difference.before, *after = difference.after;
  if (before == nullptr || after == nullptr || (!before->partial && !after->partial)) return true;
  return before->geometry.grid == after->geometry.grid &&
         std::ranges::count(difference.changes, "workgroups", &Change::key) == 0;
}

std::vector<Verdict> baselineVerdicts(const KernelDifference& difference, const std::string& baseline) {
  std::vector<Verdict> verdicts;
  const std::vector<Change> arrival = {{"launches", 0, difference.after->launches}};
  for (const auto& [key, before, after] : difference.before != nullptr ? difference.changes : arrival) {
    // The other figures come from models, which change from release to release.
    const bool isCount = key.find('.') == std::string::npos;
    if (!isCount || after < before) continue;
    verdicts.push_back(
        {fmt::format("{}<={}", key, before), false, {after}, {before}, largestRise(difference, key), baseline});
  }
  if (verdicts.empty()) verdicts.push_back({.condition = "counts<=baseline", .ok = true, .baseline = baseline});
  return verdicts;
}

}  // namespace wc::engine
