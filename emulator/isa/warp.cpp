// What the lanes of a warp do together: shuffles, votes, matches and reductions.
// The common ones are plain loops over all 32 lanes, members or not, so that the compiler can vectorize them.
#include "emulator/isa/warp.hpp"

#include <algorithm>
#include <array>

#include "emulator/isa/convert.hpp"
#include "emulator/isa/decoder.hpp"
#include "emulator/isa/integer.hpp"
#include "emulator/isa/logic.hpp"
#include "emulator/isa/table.hpp"

namespace wc::isa {
namespace {

using WarpFunction = void (*)(const WarpOperands&);

bool isMember(const WarpOperands& warp, uint32_t lane) { return (warp.members >> lane & 1) != 0; }

void tellEveryLane(uint32_t* row, uint32_t value) { std::fill_n(row, lanesPerWarp, value); }

enum class Shuffle : uint8_t { up, down, butterfly, index };

/// The lane that `lane` asks for, or -1 if that lies outside its segment (manual, 9.7.9.6).
template <Shuffle kind>
int32_t shuffleSource(int32_t lane, uint32_t b, uint32_t c) {
  const auto offset = int32_t(b & 31), segment = int32_t(c >> 8 & 31), clamp = int32_t(c & 31);
  const int32_t bound = (lane & segment) | (clamp & ~segment);
  if (kind == Shuffle::up) return lane - offset >= bound ? lane - offset : -1;
  const int32_t wanted = kind == Shuffle::down        ? lane + offset
                         : kind == Shuffle::butterfly ? lane ^ offset
                                                      : (lane & segment) | (offset & ~segment);
  return wanted <= bound ? wanted : -1;
}

template <Shuffle kind>
void shuffle(const WarpOperands& warp) {
  const uint32_t *values = warp.sources[0], *b = warp.sources[1], *c = warp.sources[2];
  std::array<uint32_t, lanesPerWarp> from, inRange;
  for (uint32_t lane = 0; lane < lanesPerWarp; ++lane) {
    const int32_t source = shuffleSource<kind>(int32_t(lane), b[lane], c[lane]);
    inRange[lane] = source >= 0 ? 1 : 0;
    from[lane] = source >= 0 ? uint32_t(source) : lane;
  }
  if (warp.results.size() == 2) std::copy(inRange.begin(), inRange.end(), warp.results[1]);
  uint32_t* received = warp.results[0];
  for (uint32_t lane = 0; lane < lanesPerWarp; ++lane) received[lane] = values[from[lane]];
  if (warp.members == allLanes) return;
  // PTX leaves the value of an absent lane undefined. A fixed one keeps runs alike on both interpreter paths.
  for (uint32_t lane = 0; lane < lanesPerWarp; ++lane) {
    if (!isMember(warp, from[lane])) received[lane] = 0;
  }
}

uint32_t lanesHolding(const uint32_t* row, uint32_t value) {
  uint32_t lanes = 0;
  for (uint32_t lane = 0; lane < lanesPerWarp; ++lane) lanes |= bitOfLane[lane] & (row[lane] == value ? allLanes : 0);
  return lanes;
}

uint32_t ballotOf(const WarpOperands& warp) { return lanesHolding(warp.sources[0], 1) & warp.members; }

void voteBallot(const WarpOperands& warp) { tellEveryLane(warp.results[0], ballotOf(warp)); }

void voteAll(const WarpOperands& warp) { tellEveryLane(warp.results[0], ballotOf(warp) == warp.members); }

void voteAny(const WarpOperands& warp) { tellEveryLane(warp.results[0], ballotOf(warp) != 0); }

void voteUniform(const WarpOperands& warp) {
  const uint32_t ballot = ballotOf(warp);
  tellEveryLane(warp.results[0], ballot == 0 || ballot == warp.members);
}

/// The members whose value, of one word or two, is that of `lane`.
uint32_t peersOf(const WarpOperands& warp, uint32_t lane) {
  uint32_t peers = warp.members;
  for (const uint32_t* row : warp.sources) peers &= lanesHolding(row, row[lane]);
  return peers;
}

void matchAny(const WarpOperands& warp) {
  for (uint32_t left = warp.members; left != 0;) {
    const uint32_t peers = peersOf(warp, std::countr_zero(left));
    for (uint32_t rest = peers; rest != 0; rest &= rest - 1) warp.results[0][std::countr_zero(rest)] = peers;
    left &= ~peers;
  }
}

void matchAll(const WarpOperands& warp) {
  const bool alike = peersOf(warp, std::countr_zero(warp.members)) == warp.members;
  tellEveryLane(warp.results[0], alike ? warp.members : 0);
  if (warp.results.size() == 2) tellEveryLane(warp.results[1], alike);
}

template <auto combine>
void reduceLanes(const WarpOperands& warp) {
  using T = typename Signature<decltype(combine)>::Result;
  const uint32_t first = std::countr_zero(warp.members);
  auto total = T(warp.sources[0][first]);
  for (uint32_t lane = first + 1; lane < lanesPerWarp; ++lane) {
    if (isMember(warp, lane)) total = combine(total, T(warp.sources[0][lane]));
  }
  tellEveryLane(warp.results[0], uint32_t(total));
}

void electLowest(const WarpOperands& warp) {
  const uint32_t leader = std::countr_zero(warp.members);
  tellEveryLane(warp.results[0], leader);
  tellEveryLane(warp.results[1], 0);
  warp.results[1][leader] = 1;
}

/// The last operand. The forms from before sm_70 have none, and take whichever lanes are here.
Register memberMaskOf(Decoder& d) {
  if (d.has("sync")) return d.source(d[d.operandCount() - 1], Type::b32);
  const Register active = d.temporary(Type::b32);
  d.emit(Query{Query::What::activeMask, active});
  return active;
}

std::vector<Register> valueAndPredicate(Decoder& d) {
  const auto [value, predicate] = d.resultPair(d[0], Type::b32, Type::pred);
  if (predicate == none) return {value};
  return {value, predicate};
}

void lowerShuffle(Decoder& d) {
  using enum Shuffle;
  constexpr WarpFunction kinds[] = {shuffle<up>, shuffle<down>, shuffle<butterfly>, shuffle<index>};
  d.emit(Collective{kinds[*d.which({"up", "down", "bfly", "idx"})],
                    memberMaskOf(d),
                    {d.source(d[1], Type::b32), d.source(d[2], Type::b32), d.source(d[3], Type::b32)},
                    valueAndPredicate(d),
                    Mode{},
                    true});
}

void lowerVote(Decoder& d) {
  constexpr WarpFunction kinds[] = {voteAll, voteAny, voteUniform, voteBallot};
  d.emit(Collective{kinds[*d.which({"all", "any", "uni", "ballot"})],
                    memberMaskOf(d),
                    {d.source(d[1], Type::pred)},
                    {d.result(d[0], d.type())}});
}

void lowerMatch(Decoder& d) {
  Collective match{d.has("any") ? matchAny : matchAll, memberMaskOf(d)};
  appendWords(d, d.source(d[1], d.type()), match.sources);
  match.results = d.has("any") ? std::vector{d.result(d[0], Type::b32)} : valueAndPredicate(d);
  d.emit(std::move(match));
}

WarpFunction laneReduction(const Decoder& d) {
  const bool hasSign = isSigned(d.type());
  if (d.has("min")) return hasSign ? reduceLanes<minimum<int32_t>> : reduceLanes<minimum<uint32_t>>;
  if (d.has("max")) return hasSign ? reduceLanes<maximum<int32_t>> : reduceLanes<maximum<uint32_t>>;
  if (d.has("and")) return reduceLanes<bitAnd<uint32_t>>;
  if (d.has("or")) return reduceLanes<bitOr<uint32_t>>;
  if (d.has("xor")) return reduceLanes<bitXor<uint32_t>>;
  return reduceLanes<add<uint32_t>>;
}

void lowerRedux(Decoder& d) {
  d.emit(Collective{laneReduction(d), memberMaskOf(d), {d.source(d[1], d.type())}, {d.result(d[0], d.type())}});
}

void lowerElect(Decoder& d) {
  const Collective election{electLowest, memberMaskOf(d), {}, valueAndPredicate(d)};
  if (election.results.size() != 2) d.refuse(d[0], "expected two results, d|p");
  d.emit(election);
}

void lowerActiveMask(Decoder& d) { d.emit(Query{Query::What::activeMask, d.result(d[0], Type::b32)}); }

void lowerWarpBarrier(Decoder& d) { d.emit(Collective{nullptr, memberMaskOf(d)}); }

// clang-format off
constexpr Row warpRows[] = {
    {"shfl.sync.up|down|bfly|idx.b32 d{|p}, a, b, c, membermask", lowerShuffle},
    {"shfl.up|down|bfly|idx.b32 d{|p}, a, b, c",                  lowerShuffle},
    {"vote.sync.all|any|uni.pred d, {!}a, membermask",            lowerVote},
    {"vote.sync.ballot.b32 d, {!}a, membermask",                  lowerVote},
    {"vote.all|any|uni.pred d, {!}a",                             lowerVote},
    {"vote.ballot.b32 d, {!}a",                                   lowerVote},
    {"match.any.sync.b32|b64 d, a, membermask",                   lowerMatch},
    {"match.all.sync.b32|b64 d{|p}, a, membermask",               lowerMatch},
    {"redux.sync.add|min|max.u32|s32 d, a, membermask",           lowerRedux},
    {"redux.sync.and|or|xor.b32 d, a, membermask",                lowerRedux},
    {"elect.sync d|p, membermask",                                lowerElect},
    {"activemask.b32 d",                                          lowerActiveMask},
    {"bar.warp.sync membermask",                                  lowerWarpBarrier},
};
// clang-format on

}  // namespace

void appendWords(Decoder& d, Register value, std::vector<Register>& words) {
  if (d.builder().info(value).width != Width::bits64) {
    words.push_back(value);
    return;
  }
  words.push_back(d.evaluate(meaning<convert<uint32_t, uint64_t>>, {value}));
  words.push_back(d.evaluate(meaning<upperWord>, {value}));
}

const Family warpFamily = {"Warp collectives", warpRows};

}  // namespace wc::isa
