#include "report/diff_wording.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.hpp"
#include "report/prediction_wording.hpp"
#include "report/source_text.hpp"
#include "report/text.hpp"

namespace wc::report {
namespace {

using engine::Change;
using engine::StoredKernel;

Trend trendOf(double before, double after) {
  return after < before ? Trend::better : after > before ? Trend::worse : Trend::neutral;
}

std::string fromTo(const std::string& before, const std::string& after) {
  return before == after ? before : fmt::format("{} -> {}", before, after);
}

std::string relativeChange(double before, double after) {
  if (before == after) return "";
  if (before == 0) return "new";
  if (after >= 2 * before) return fmt::format("x{}", rounded(after / before));
  const double percent = 100 * (after - before) / before;
  if (std::abs(percent) < 0.1) return percent < 0 ? "-<0.1%" : "+<0.1%";
  return fmt::format("{:+.3g}%", after > 0 ? std::max(-99.9, std::round(10 * percent) / 10) : percent);
}

std::string microsecondsText(double microseconds) { return secondsText(microseconds / 1e6); }

/// "sharedMemory" becomes "shared memory".
std::string spelledOut(std::string_view key) {
  std::string words;
  for (size_t at = 0; at < key.size(); ++at) {
    const auto isLowerAt = [&](size_t place) {
      return place < key.size() && std::islower(static_cast<unsigned char>(key[place])) != 0;
    };
    const bool startsWord = key[at] >= 'A' && key[at] <= 'Z' && at > 0 && key[at - 1] != ' ' && isLowerAt(at + 1);
    words += startsWord ? std::string{' ', static_cast<char>(key[at] - 'A' + 'a')} : std::string{key[at]};
  }
  return words;
}

/// A key of a later release stays as it is.
std::string limitText(const std::string& key) {
  for (size_t index = 0; index < counts::limitCount; ++index) {
    if (const auto limit = static_cast<counts::Limit>(index); keyOf(limit) == key) return std::string(nameOf(limit));
  }
  return key;
}

std::string titleOf(const StoredKernel& kernel) {
  return briefNameOf(kernel.name) + (kernel.lets.empty() ? "" : " at " + kernel.lets);
}

void addTime(DiffSection& section, const std::string& name, double before, double after) {
  section.figures.push_back(
      {name, microsecondsText(before), microsecondsText(after), relativeChange(before, after), trendOf(before, after)});
}

void addIfChanged(DiffSection& section, std::string name, std::string before, std::string after) {
  if (before != after) section.figures.push_back({std::move(name), std::move(before), std::move(after)});
}

void addTimes(DiffSection& section, const StoredKernel& before, const StoredKernel& after) {
  if (before.measured && after.measured) {
    addTime(section, "measured time", before.measured->microseconds, after.measured->microseconds);
    section.cautions.push_back(fmt::format("Measured on {}.", fromTo(before.measured->gpu, after.measured->gpu)));
  }
  if (!before.prediction || !after.prediction) {
    if (before.prediction || after.prediction)
      section.cautions.emplace_back("Only one of the two has a predicted time.");
    return;
  }
  const double then = before.prediction->microseconds, now = after.prediction->microseconds;
  const std::string gpu = fromTo(before.prediction->gpu, after.prediction->gpu);
  section.trend = trendOf(then, now);
  section.summary = then == now ? "the predicted time is the same on " + gpu
                                : fmt::format("predicted to {} {} on {}", now < then ? "save" : "lose",
                                              microsecondsText(std::abs(now - then)), gpu);
  addTime(section, "predicted time", then, now);
  section.figures.push_back(
      {"limited by", limitText(before.prediction->limitedBy), limitText(after.prediction->limitedBy)});
}

void addOccupancy(DiffSection& section, const StoredKernel::Occupancy& before, const StoredKernel::Occupancy& after) {
  if (before.gpu != after.gpu)
    section.cautions.push_back(fmt::format("The GPU models differ: {}.", fromTo(before.gpu, after.gpu)));
  const auto percent = [](double fraction) { return rounded(100 * fraction) + '%'; };
  section.figures.push_back(
      {"occupancy", percent(before.fraction), percent(after.fraction), "", trendOf(after.fraction, before.fraction)});
  addIfChanged(section, "occupancy limited by", spelledOut(before.limitedBy), spelledOut(after.limitedBy));
  if (before.registers && after.registers)
    addIfChanged(section, "registers", grouped(*before.registers), grouped(*after.registers));
  addIfChanged(section, "shared bytes a block", grouped(before.sharedBytes), grouped(after.sharedBytes));
}

void addCounts(DiffSection& section, std::span<const Change> changes) {
  for (const Change& change : changes) {
    const auto isSameUnoptimized = [&](const Change& plain) {
      return change.key == "optimized." + plain.key && change.before == plain.before && change.after == plain.after;
    };
    if (std::ranges::any_of(changes, isSameUnoptimized)) continue;
    section.figures.push_back({change.key, grouped(change.before), grouped(change.after),
                               relativeChange(change.before, change.after), trendOf(change.before, change.after)});
  }
}

/// The few counts that say most of why a line's cost changed.
std::string changesText(std::vector<Change> changes) {
  constexpr size_t mostShown = 2;
  constexpr auto telling = std::to_array<std::string_view>(
      {"bankConflicts", "globalLoadSectors", "globalStoreSectors", "sharedLoadWavefronts", "sharedStoreWavefronts",
       "optimized.bankConflicts", "optimized.sharedLoadWavefronts", "optimized.sharedStoreWavefronts",
       "optimized.localLoads", "localLoads", "localStores", "atomics", "barriers", "mma", "fma", "divergentBranches",
       "warpInstructions"});
  std::ranges::stable_sort(changes, {}, [&](const Change& change) { return std::ranges::find(telling, change.key); });
  std::vector<std::string> parts;
  for (const Change& change : std::span(changes).first(std::min(mostShown, changes.size()))) {
    parts.push_back(fmt::format("{} {}", change.key, fromTo(grouped(change.before), grouped(change.after))));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

DiffSection::Line lineOf(const engine::LineDifference& line) {
  const engine::StoredLine& latest = line.after != nullptr ? *line.after : *line.before;
  std::string place = placeText(latest.source);
  if (line.before == nullptr || line.after == nullptr) {
    place += line.after != nullptr ? " (new)" : " (gone)";
  } else if (const SourceLine& then = line.before->source; then != latest.source) {
    place = fromTo(placeText(then), then.file == latest.source.file ? std::to_string(latest.source.line) : place);
  }
  std::string changes = changesText(line.changes);
  if (line.isTimed)
    changes += "; predicted " + fromTo(microsecondsText(line.costBefore), microsecondsText(line.costAfter));
  return {place, latest.text, changes, trendOf(line.costBefore, line.costAfter)};
}

void addRemarks(DiffSection& section, const engine::RemarkChanges& changes) {
  const auto add = [&](const engine::StoredRemark& remark, std::string label, Trend trend) {
    const std::string kind = remark.severity == "advice" ? "" : remark.kind + ": ";
    section.remarks.push_back(
        {std::move(label), remark.place ? placeText(*remark.place) : "", kind + remark.sentence, trend});
  };
  for (const engine::StoredRemark* remark : changes.added) add(*remark, "new " + remark->severity, Trend::worse);
  for (const engine::StoredRemark* remark : changes.gone) add(*remark, remark->severity + " gone", Trend::better);
}

bool isUnchanged(const engine::KernelDifference& kernel) {
  if (kernel.before == nullptr || kernel.after == nullptr) return false;
  const StoredKernel &before = *kernel.before, &after = *kernel.after;
  const auto agree = [](const auto& a, const auto& b) { return !a || !b || a->microseconds == b->microseconds; };
  return kernel.changes.empty() && kernel.remarks.gone.empty() && kernel.remarks.added.empty() &&
         agree(before.prediction, after.prediction) && agree(before.measured, after.measured) &&
         (!before.occupancy || !after.occupancy || before.occupancy == after.occupancy);
}

DiffSection sectionOf(const engine::KernelDifference& kernel) {
  DiffSection section;
  addRemarks(section, kernel.remarks);
  if (kernel.before == nullptr || kernel.after == nullptr) {
    const StoredKernel& only = kernel.after != nullptr ? *kernel.after : *kernel.before;
    section.title = titleOf(only);
    section.summary = kernel.after != nullptr ? "a new kernel" : "this kernel is gone";
    if (only.prediction)
      section.summary += fmt::format(", with {} predicted", microsecondsText(only.prediction->microseconds));
    return section;
  }
  const StoredKernel &before = *kernel.before, &after = *kernel.after;
  section.title = fromTo(titleOf(before), titleOf(after));
  if (before.partial || after.partial)
    section.cautions.emplace_back("Only a part of the grid ran in at least one of the two.");
  addTimes(section, before, after);
  if (section.summary.empty()) section.summary = counted(kernel.changes.size(), "count") + " changed";
  addIfChanged(section, "launches", grouped(before.launches), grouped(after.launches));
  addIfChanged(section, "grid", extentsText(before.geometry.grid), extentsText(after.geometry.grid));
  addIfChanged(section, "block", extentsText(before.geometry.block), extentsText(after.geometry.block));
  if (before.occupancy && after.occupancy) addOccupancy(section, *before.occupancy, *after.occupancy);
  addCounts(section, kernel.changes);
  for (const engine::LineDifference& line : kernel.lines) section.lines.push_back(lineOf(line));
  return section;
}

}  // namespace

DiffWording wordingOf(const engine::ResultDifference& difference) {
  DiffWording wording{fmt::format("{} -> {}", difference.before.path, difference.after.path)};
  size_t unchanged = 0;
  for (const engine::KernelDifference& kernel : difference.kernels) {
    if (isUnchanged(kernel)) {
      ++unchanged;
    } else {
      wording.sections.push_back(sectionOf(kernel));
    }
  }
  DiffSection host{"host code", "its findings changed"};
  addRemarks(host, difference.remarks);
  if (!host.remarks.empty()) wording.sections.push_back(std::move(host));
  // What needs attention comes first, where a report that is cut short still has it.
  std::stable_partition(wording.sections.begin(), wording.sections.end(), [](const DiffSection& section) {
    return section.trend == Trend::worse ||
           std::ranges::count(section.remarks, Trend::worse, &DiffSection::Remark::trend) != 0;
  });
  if (unchanged > 0 || wording.sections.empty()) {
    wording.unchanged =
        fmt::format("Nothing changed in {}.", counted(unchanged, wording.sections.empty() ? "kernel" : "other kernel"));
  }
  return wording;
}

}  // namespace wc::report
