// Instructions in which the lanes of a warp meet: shuffles, votes, matrix operations, bar.warp.sync.
//
// As on a GPU since sm_70, the lanes of one mask may come by different instructions, so long as those do the same
// thing. So a meeting has parties, each with its own registers; nearly always there is just one.
#include <algorithm>
#include <span>

#include "emulator/exec/workgroup/workgroup.hpp"
#include "emulator/isa/warp.hpp"

namespace wc::exec {
namespace {

constexpr size_t maxOperands = 32;
using WarpWords = std::array<uint32_t, lanesPerWarp>;

struct Party {
  Value* registers;
  const RoutineBlock* block;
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

  void run(uint32_t warp, uint32_t members, std::span<const Party> parties) {
    const isa::Collective& first = parties.front().collective();
    if (first.function == nullptr) return announceWarpBarrier(warp, members, parties.front());
    for (size_t index = 0; index < first.sources.size(); ++index) sources_.at(index) = sourceRow(index, warp, parties);
    for (size_t index = 0; index < first.results.size(); ++index) results_.at(index) = resultWords_[index].data();
    if (members != wholeWarp) warnOfAbsentSources(warp, members, parties.front());
    first.function(
        {members, {sources_.data(), first.sources.size()}, {results_.data(), first.results.size()}, first.mode});
    for (const Party& party : parties) {
      const std::vector<passes::Slot>& results = party.collective().results;
      for (size_t index = 0; index < results.size(); ++index) {
        if (results[index] != isa::none)
          copyToWarp(party.registers[results[index]], resultWords_[index], context_, warp, party.lanes);
      }
    }
  }

  /// Warp barriers go to the observers together, as long as they are in different warps.
  void flush() {
    if (!met_.empty())
      context_.audience.synchronized({.site = site_, .kind = Synchronization::Kind::warpBarrier, .lanes = &met_});
    met_ = {};
  }

 private:
  const uint32_t* sourceRow(size_t index, uint32_t warp, std::span<const Party> parties) {
    Value& first = parties.front().registers[parties.front().collective().sources[index]];
    if (parties.size() == 1 && first.width == isa::Width::bits32) {
      if ((first.warpsInRow >> warp & 1) == 0) context_.expand(first, context_.allLanes.warps());
      return static_cast<const uint32_t*>(first.row) + warp * lanesPerWarp;
    }
    WarpWords& words = sourceWords_.at(index);
    words.fill(0);
    for (const Party& party : parties) {
      copyFromWarp(words, party.registers[party.collective().sources[index]], context_, warp, party.lanes);
    }
    return words.data();
  }

  /// A trial with each lane's bit as its value shows which lanes a shuffle reads.
  void warnOfAbsentSources(uint32_t warp, uint32_t members, const Party& party) {
    const isa::Collective& shuffle = party.collective();
    const uint32_t firstLane = warp * lanesPerWarp, lane = firstLane + *SetBits(party.lanes);
    const uint32_t absent = static_cast<uint32_t>(party.registers[shuffle.memberMask].at(lane)) & ~members;
    const Site site = party.block->exitSite;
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

  void announceWarpBarrier(uint32_t warp, uint32_t members, const Party& party) {
    if (met_.warp(warp) != 0) flush();
    met_.setWarp(warp, members);
    site_ = party.block->exitSite;
  }

  Context& context_;
  std::array<const uint32_t*, maxOperands> sources_;
  std::array<uint32_t*, maxOperands> results_;
  alignas(64) std::array<WarpWords, maxOperands> sourceWords_, resultWords_;
  LaneMask met_;
  Site site_;
};

/// The living lanes that the lowest of `lanes` waits for, itself included.
uint32_t membersFor(const Context& context, const Party& party, uint32_t warp, uint32_t lanes, const LaneMask& living) {
  const uint32_t lane = *SetBits(lanes);
  const auto mask =
      static_cast<uint32_t>(party.registers[party.collective().memberMask].at(warp * lanesPerWarp + lane));
  if ((mask >> lane & 1) == 0) {
    context.fault(FindingKind::barrierDivergence, party.block->exitSite, warp * lanesPerWarp + lane,
                  cause::LaneOutsideMask{lane, mask});
  }
  return mask & living.warp(warp);
}

}  // namespace

bool Workgroup::arriveAtCollective(Frame& frame, uint32_t blockIndex) {
  Party party{frame.registers.data(), &frame.routine->blocks[blockIndex], 0};
  const auto forEachGroup = [&](auto&& visit) {
    for (const uint32_t warp : SetBits(context_.lanes.warps())) {
      for (uint32_t left = context_.lanes.warp(warp); left != 0; left &= ~party.lanes) {
        party.lanes = membersFor(context_, party, warp, left, living_);
        if ((party.lanes & ~left) != 0) return false;
        visit(warp);
      }
    }
    return true;
  };
  if (forEachGroup([](uint32_t) {})) {
    Exchange exchange(context_);
    forEachGroup([&](uint32_t warp) { exchange.run(warp, party.lanes, {&party, 1}); });
    exchange.flush();
    return true;
  }
  strands_.park(frame, blockIndex, context_.lanes, Wait::collective);
  absentees_.noteWait(strands_);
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
  std::vector<Party> parties;
  const auto findParties = [&](uint32_t warp, uint32_t lanes) {
    parties.clear();
    for (const Strand& strand : strands_.parked()) {
      const uint32_t own = strand.wait == Wait::collective ? strand.lanes.warp(warp) & lanes : 0;
      if (own != 0) parties.push_back({strand.frame->registers.data(), &strand.code(), own});
    }
  };
  for (const uint32_t warp : SetBits(waiting.warps())) {
    for (const uint32_t lane : SetBits(waiting.warp(warp))) {
      const uint32_t left = waiting.warp(warp) & ~released.warp(warp);
      if ((left >> lane & 1) == 0) continue;
      findParties(warp, 1U << lane);
      const uint32_t members = membersFor(context_, parties.front(), warp, 1U << lane, living_);
      if ((members & ~left) != 0) continue;
      findParties(warp, members);
      const bool agree = std::all_of(parties.begin(), parties.end(), [&](const Party& party) {
        return doTheSame(party.collective(), parties.front().collective()) &&
               membersFor(context_, party, warp, party.lanes, living_) == members;
      });
      if (!agree) continue;
      exchange.run(warp, members, parties);
      released.setWarp(warp, released.warp(warp) | members);
    }
  }
  exchange.flush();
  strands_.release(released, Wait::collective);
}

}  // namespace wc::exec
