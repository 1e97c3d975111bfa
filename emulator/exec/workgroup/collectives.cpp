// Instructions in which the lanes of a warp meet: shuffles, votes, matrix operations, bar.warp.sync.
//
// As on a GPU since sm_70, the lanes of one mask may come by different instructions, so long as those do the same
// thing. So a meeting has groups of participants, each with its own registers; nearly always there is just one.
#include <algorithm>
#include <span>

#include "emulator/exec/workgroup/workgroup.hpp"
#include "emulator/isa/warp.hpp"

namespace wc::exec {
namespace {

using isa::maxCollectiveOperands;
using isa::WarpWords;

Participants participantsIn(Frame& frame, const BoundBlock& block, uint32_t lanes) {
  return {frame.registers.data(), block.decoded->exitAs<isa::Collective>(), block.exitSite, lanes};
}

uint32_t memberMaskOf(const Participants& group, uint32_t warp, uint32_t lanes) {
  return static_cast<uint32_t>(group.registers[group.collective->memberMask].at(warp * lanesPerWarp + *SetBits(lanes)));
}

bool doTheSame(const isa::Collective& a, const isa::Collective& b) {
  return a.function == b.function && a.mode == b.mode && a.sources.size() == b.sources.size() &&
         a.results.size() == b.results.size();
}

void copyFromWarp(WarpWords& to, Value& value, const Context& context, uint32_t warp, uint32_t lanes) {
  context.expand(value, 1U << warp);
  if (value.width == isa::Width::predicate) {
    const uint32_t word = static_cast<const uint32_t*>(value.row)[warp] & lanes;
    for (uint32_t lane = 0; lane < lanesPerWarp; ++lane) to[lane] |= (word & isa::bitOfLane[lane]) != 0 ? 1 : 0;
    return;
  }
  for (const uint32_t lane : SetBits(lanes)) {
    to[lane] = static_cast<uint32_t>(Value::readRow(value.row, value.width, warp * lanesPerWarp + lane));
  }
}

void copyToWarp(Value& value, const WarpWords& from, const Context& context, uint32_t warp, uint32_t lanes) {
  context.makeDense(value);
  auto* row = static_cast<uint32_t*>(value.row);
  if (value.width == isa::Width::predicate) {
    row[warp] ^= (row[warp] ^ isa::bitsOfWords(from)) & lanes;
  } else if (lanes == wholeWarp) {
    std::copy(from.begin(), from.end(), row + warp * lanesPerWarp);
  } else {
    for (const uint32_t lane : SetBits(lanes)) row[warp * lanesPerWarp + lane] = from[lane];
  }
}

/// Room for one warp's operands.
class Exchange {
 public:
  explicit Exchange(Context& context) : context_(context) {}

  void run(uint32_t warp, uint32_t members, std::span<const Participants> groups) {
    const isa::Collective& first = *groups.front().collective;
    const Site site = groups.front().site;
    const uint32_t mask = memberMaskOf(groups.front(), warp, groups.front().lanes);
    if ((members & mask) == 0) {
      context_.report(FindingKind::barrierDivergence, Severity::error, site, warp * lanesPerWarp + *SetBits(members),
                      cause::LaneOutsideMask{*SetBits(members), mask}, std::popcount(members));
    }
    if (first.function == nullptr) return announceWarpBarrier(warp, members, groups.front());
    for (size_t index = 0; index < first.sources.size(); ++index) sources_.at(index) = sourceRow(index, warp, groups);
    for (size_t index = 0; index < first.results.size(); ++index) results_.at(index) = resultWords_[index].data();
    const isa::WarpOperands operands{
        members, {sources_.data(), first.sources.size()}, {results_.data(), first.results.size()}, first.mode};
    const bool mayReadAbsent = first.isShuffle && members != wholeWarp && (members & mask) != 0;
    const uint32_t readsOutsideMask = mayReadAbsent ? findAbsentSources(warp, members, mask, groups.front()) : 0;
    if (context_.observers.values != nullptr && (context_.tracing || readsOutsideMask != 0)) {
      context_.observers.values->willExchange({warp, mask, readsOutsideMask, groups, operands, site, &context_});
    }
    first.function(operands);
    for (const Participants& group : groups) {
      const std::vector<passes::Slot>& results = group.collective->results;
      for (size_t index = 0; index < results.size(); ++index) {
        if (results[index] != isa::none)
          copyToWarp(group.registers[results[index]], resultWords_[index], context_, warp, group.lanes);
      }
    }
  }

  /// Warp barriers go to the observers together, as long as they are in different warps.
  void flush() {
    if (!met_.empty())
      context_.observers.synchronized({.site = site_, .kind = Synchronization::Kind::warpBarrier, .lanes = &met_});
    met_ = {};
  }

 private:
  const uint32_t* sourceRow(size_t index, uint32_t warp, std::span<const Participants> groups) {
    Value& first = groups.front().registers[groups.front().collective->sources[index]];
    if (groups.size() == 1 && first.width == isa::Width::bits32) {
      if ((first.warpsInRow >> warp & 1) == 0) context_.expand(first, context_.allLanes.warps());
      return static_cast<const uint32_t*>(first.row) + warp * lanesPerWarp;
    }
    WarpWords& words = sourceWords_.at(index);
    words.fill(0);
    for (const Participants& group : groups) {
      copyFromWarp(words, group.registers[group.collective->sources[index]], context_, warp, group.lanes);
    }
    return words.data();
  }

  /// A trial with each lane's bit as its value shows which lanes a shuffle reads. Warns of those that the mask names
  /// but that
  /// have exited, and returns the readers of those that it does not name.
  uint32_t findAbsentSources(uint32_t warp, uint32_t members, uint32_t mask, const Participants& group) {
    const std::array<const uint32_t*, 3> sources = {bitOfLane.data(), sources_[1], sources_[2]};
    group.collective->function({wholeWarp, sources, {results_.data(), 1}, group.collective->mode});
    uint32_t readsOutside = 0, readsExited = 0;
    for (const uint32_t reader : SetBits(members)) {
      const uint32_t source = results_[0][reader];
      ((source & mask) == 0 ? readsOutside : readsExited) |= (source & members) == 0 ? 1U << reader : 0;
    }
    if (readsExited != 0) {
      const uint32_t reader = *SetBits(readsExited);
      context_.report(FindingKind::barrierDivergence, Severity::warning, group.site, warp * lanesPerWarp + reader,
                      cause::ShuffleFromExitedLane{*SetBits(results_[0][reader])});
    }
    return readsOutside;
  }

  void announceWarpBarrier(uint32_t warp, uint32_t members, const Participants& group) {
    if (met_.warp(warp) != 0) flush();
    met_.setWarp(warp, members);
    site_ = group.site;
  }

  Context& context_;
  std::array<const uint32_t*, maxCollectiveOperands> sources_;
  std::array<uint32_t*, maxCollectiveOperands> results_;
  alignas(64) std::array<WarpWords, maxCollectiveOperands> sourceWords_, resultWords_;
  LaneMask met_;
  Site site_;
};

/// The living lanes that the lowest of `lanes` waits for, itself included. Lanes that their own mask leaves out are at
/// fault, but a GPU lets them go on, so they meet each other.
uint32_t membersFor(const Participants& group, uint32_t warp, uint32_t lanes, const LaneMask& living) {
  const uint32_t mask = memberMaskOf(group, warp, lanes);
  if ((mask & lanes & -lanes) != 0) return mask & living.warp(warp);
  uint32_t outsiders = 0;
  for (const uint32_t lane : SetBits(lanes & ~mask))
    outsiders |= memberMaskOf(group, warp, 1U << lane) == mask ? 1U << lane : 0;
  return outsiders;
}

}  // namespace

bool Workgroup::arriveAtCollective(Frame& frame, uint32_t blockIndex) {
  const BoundBlock& block = frame.function->blocks[blockIndex];
  if (block.inWholeWarps.empty() || context_.tracing || !context_.hasWholeWarps() ||
      context_.registers[block.condition].regular != uniform(wholeWarp)) {
    return meetByMasks(frame, blockIndex);
  }
  block.inWholeWarps.run(context_);
  return true;
}

[[gnu::noinline]] bool Workgroup::meetByMasks(Frame& frame, uint32_t blockIndex) {
  Participants group = participantsIn(frame, frame.function->blocks[blockIndex], 0);
  const auto forEachGroup = [&](auto&& visit) {
    for (const uint32_t warp : SetBits(context_.lanes.warps())) {
      for (uint32_t left = context_.lanes.warp(warp); left != 0; left &= ~group.lanes) {
        group.lanes = membersFor(group, warp, left, living_);
        if ((group.lanes & ~left) != 0) return false;
        visit(warp);
      }
    }
    return true;
  };
  if (forEachGroup([](uint32_t) {})) {
    Exchange exchange(context_);
    forEachGroup([&](uint32_t warp) { exchange.run(warp, group.lanes, {&group, 1}); });
    exchange.flush();
    return true;
  }
  strands_.park(frame, blockIndex, context_.lanes, Wait::collective);
  earlyExits_.noteWait(strands_);
  releaseCollectives();
  return false;
}

void Workgroup::releaseCollectives() {
  LaneMask waiting;
  for (const Strand& strand : strands_.parked()) {
    if (strand.wait == Wait::collective) waiting |= strand.lanes;
  }
  if (waiting.empty()) return;

  Exchange exchange(context_);
  LaneMask released;
  std::vector<Participants> groups;
  const auto findGroups = [&](uint32_t warp, uint32_t lanes) {
    groups.clear();
    for (const Strand& strand : strands_.parked()) {
      const uint32_t own = strand.wait == Wait::collective ? strand.lanes.warp(warp) & lanes : 0;
      if (own != 0) groups.push_back(participantsIn(*strand.frame, strand.code(), own));
    }
  };
  for (const uint32_t warp : SetBits(waiting.warps())) {
    for (const uint32_t lane : SetBits(waiting.warp(warp))) {
      const uint32_t left = waiting.warp(warp) & ~released.warp(warp);
      if ((left >> lane & 1) == 0) continue;
      findGroups(warp, 1U << lane);
      const uint32_t members = membersFor(groups.front(), warp, 1U << lane, living_);
      if ((members & ~left) != 0) continue;
      findGroups(warp, members);
      const bool agree = std::all_of(groups.begin(), groups.end(), [&](const Participants& group) {
        return doTheSame(*group.collective, *groups.front().collective) &&
               membersFor(group, warp, group.lanes, living_) == members;
      });
      if (!agree) continue;
      exchange.run(warp, members, groups);
      released.setWarp(warp, released.warp(warp) | members);
    }
  }
  exchange.flush();
  strands_.release(released, Wait::collective);
}

}  // namespace wc::exec
