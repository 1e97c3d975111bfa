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

constexpr size_t maxOperands = 32;
using WarpWords = std::array<uint32_t, lanesPerWarp>;

struct Participants {
  Value* registers;
  const BoundBlock* block;
  uint32_t lanes;

  const isa::Collective& collective() const { return *block->decoded->exitAs<isa::Collective>(); }
};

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
    uint32_t word = 0;
    for (uint32_t lane = 0; lane < lanesPerWarp; ++lane) word |= (0 - (from[lane] & 1)) & isa::bitOfLane[lane];
    row[warp] ^= (row[warp] ^ word) & lanes;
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
    const isa::Collective& first = groups.front().collective();
    if (first.function == nullptr) return announceWarpBarrier(warp, members, groups.front());
    for (size_t index = 0; index < first.sources.size(); ++index) sources_.at(index) = sourceRow(index, warp, groups);
    for (size_t index = 0; index < first.results.size(); ++index) results_.at(index) = resultWords_[index].data();
    if (members != wholeWarp) warnOfAbsentSources(warp, members, groups.front());
    first.function(
        {members, {sources_.data(), first.sources.size()}, {results_.data(), first.results.size()}, first.mode});
    for (const Participants& group : groups) {
      const std::vector<passes::Slot>& results = group.collective().results;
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
    Value& first = groups.front().registers[groups.front().collective().sources[index]];
    if (groups.size() == 1 && first.width == isa::Width::bits32) {
      if ((first.warpsInRow >> warp & 1) == 0) context_.expand(first, context_.allLanes.warps());
      return static_cast<const uint32_t*>(first.row) + warp * lanesPerWarp;
    }
    WarpWords& words = sourceWords_.at(index);
    words.fill(0);
    for (const Participants& group : groups) {
      copyFromWarp(words, group.registers[group.collective().sources[index]], context_, warp, group.lanes);
    }
    return words.data();
  }

  /// A trial with each lane's bit as its value shows which lanes a shuffle reads.
  void warnOfAbsentSources(uint32_t warp, uint32_t members, const Participants& group) {
    const isa::Collective& shuffle = group.collective();
    const uint32_t firstLane = warp * lanesPerWarp, lane = firstLane + *SetBits(group.lanes);
    const uint32_t absent = static_cast<uint32_t>(group.registers[shuffle.memberMask].at(lane)) & ~members;
    const Site site = group.block->exitSite;
    if (absent == 0 || !shuffle.isShuffle) return;
    WarpWords bits;
    for (uint32_t index = 0; index < lanesPerWarp; ++index) bits[index] = 1U << index;
    const std::array<const uint32_t*, 3> sources = {bits.data(), sources_[1], sources_[2]};
    shuffle.function({wholeWarp, sources, {results_.data(), 1}, shuffle.mode});
    for (const uint32_t reader : SetBits(members)) {
      if ((results_[0][reader] & absent) == 0) continue;
      return context_.warn(FindingKind::barrierDivergence, site, firstLane + reader,
                           cause::ShuffleFromExitedLane{*SetBits(results_[0][reader])});
    }
  }

  void announceWarpBarrier(uint32_t warp, uint32_t members, const Participants& group) {
    if (met_.warp(warp) != 0) flush();
    met_.setWarp(warp, members);
    site_ = group.block->exitSite;
  }

  Context& context_;
  std::array<const uint32_t*, maxOperands> sources_;
  std::array<uint32_t*, maxOperands> results_;
  alignas(64) std::array<WarpWords, maxOperands> sourceWords_, resultWords_;
  LaneMask met_;
  Site site_;
};

/// The living lanes that the lowest of `lanes` waits for, itself included.
uint32_t membersFor(const Context& context, const Participants& group, uint32_t warp, uint32_t lanes,
                    const LaneMask& living) {
  const uint32_t lane = *SetBits(lanes);
  const auto mask =
      static_cast<uint32_t>(group.registers[group.collective().memberMask].at(warp * lanesPerWarp + lane));
  if ((mask >> lane & 1) == 0) {
    context.fault(FindingKind::barrierDivergence, group.block->exitSite, warp * lanesPerWarp + lane,
                  cause::LaneOutsideMask{lane, mask});
  }
  return mask & living.warp(warp);
}

}  // namespace

bool Workgroup::arriveAtCollective(Frame& frame, uint32_t blockIndex) {
  Participants group{frame.registers.data(), &frame.function->blocks[blockIndex], 0};
  const auto forEachGroup = [&](auto&& visit) {
    for (const uint32_t warp : SetBits(context_.lanes.warps())) {
      for (uint32_t left = context_.lanes.warp(warp); left != 0; left &= ~group.lanes) {
        group.lanes = membersFor(context_, group, warp, left, living_);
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
      if (own != 0) groups.push_back({strand.frame->registers.data(), &strand.code(), own});
    }
  };
  for (const uint32_t warp : SetBits(waiting.warps())) {
    for (const uint32_t lane : SetBits(waiting.warp(warp))) {
      const uint32_t left = waiting.warp(warp) & ~released.warp(warp);
      if ((left >> lane & 1) == 0) continue;
      findGroups(warp, 1U << lane);
      const uint32_t members = membersFor(context_, groups.front(), warp, 1U << lane, living_);
      if ((members & ~left) != 0) continue;
      findGroups(warp, members);
      const bool agree = std::all_of(groups.begin(), groups.end(), [&](const Participants& group) {
        return doTheSame(group.collective(), groups.front().collective()) &&
               membersFor(context_, group, warp, group.lanes, living_) == members;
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
