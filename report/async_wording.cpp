#include "report/async_wording.hpp"

#include <array>

#include <fmt/format.h>

#include "base/text.hpp"
#include "report/race_wording.hpp"

namespace wc::report {
namespace {

using Agent = cause::AsyncRace::Agent;

std::string partyText(cause::AsyncRace::Party party, const std::string& thread) {
  constexpr std::array<std::string_view, 4> agents = {"", "a cp.async of ", "a bulk copy of ", "a wgmma of "};
  constexpr std::array<std::string_view, 3> verbs = {"reads", "writes", "atomically updates"};
  return fmt::format("{}{} {}", agents.at(static_cast<size_t>(party.agent)), thread,
                     verbs.at(static_cast<size_t>(party.kind)));
}

std::string_view asyncCureFor(const cause::AsyncRace& race, bool acrossBlocks) {
  const auto [earlier, earlierKind] = race.earlier;
  if (earlier == Agent::bulkCopy && earlierKind != AccessKind::load) {
    return "the copy is done only once its mbarrier completes that phase, so wait for it first, with the right parity "
           "and "
           "byte count";
  }
  if (earlier == Agent::bulkCopy) {
    return "the copy may read until its thread has passed cp.async.bulk.wait_group, or its mbarrier completes, and "
           "other "
           "threads need a barrier after that";
  }
  if (earlier == Agent::product) {
    return "a wgmma may read until a wgmma.wait_group covers it, so release the stage after that wait, and refill it "
           "only "
           "once it is released";
  }
  if (earlier == Agent::threadCopy)
    return "a cp.async is done only once its own thread has waited for it, and other threads need a barrier after that "
           "wait";
  if (race.later.agent == Agent::bulkCopy && race.later.kind == AccessKind::store) {
    return "the copy must wait at a barrier at which that thread arrives afterwards";
  }
  return acrossBlocks ? "put cluster.sync() between the two" : "put a barrier between the two";
}

}  // namespace

std::string wordingOf(const cause::AsyncRace& race, std::span<const FindingSite> sites) {
  const bool acrossBlocks = sites[0].block != sites[1].block;
  const std::string parties = fmt::format(
      "{} {} on line {} and {} it on {}", partyText(race.earlier, threadText(race.geometry, sites[0], acrossBlocks)),
      elementText(race.place), sites[0].source.line,
      partyText(race.later, threadText(race.geometry, sites[1], acrossBlocks)), lineText(sites[1], sites[0]));
  if (!race.lacksProxyFence)
    return fmt::format("{}, with nothing to order them; {}", parties, asyncCureFor(race, acrossBlocks));
  return parties +
         ", with no proxy fence between them, so it may get the old bytes; put fence.proxy.async after the write, "
         "before the barrier";
}

std::string wordingOf(cause::AbsentBlock absent) {
  using Reason = cause::AbsentBlock::Reason;
  const std::string access = fmt::format("an access goes to the shared memory of the block of rank {}", absent.rank);
  switch (absent.reason) {
    case Reason::noSuchRank: return fmt::format("{}, but the cluster has {}", access, counted(absent.blocks, "block"));
    case Reason::mayNotHaveStarted:
      return access + ", which may not have started yet; put cluster.sync() before the first such access";
    case Reason::mayHaveExited: break;
  }
  return access + ", which may have exited by then; put cluster.sync() before the kernel's end";
}

std::string wordingOf(cause::SumsInFlight /*sums*/, std::span<const FindingSite> sites) {
  return fmt::format(
      "line {} reads an accumulator that the wgmma on line {} may still be writing; commit its group, and pass a "
      "wgmma.wait_group that covers it first",
      sites[1].source.line, sites[0].source.line);
}

std::string wordingOf(const cause::InvalidBulkCopy& copy) {
  using Reason = cause::InvalidBulkCopy::Reason;
  switch (copy.reason) {
    case Reason::size:
      return fmt::format("a bulk copy has {} bytes, but it must have a multiple of {}", copy.value, copy.needed);
    case Reason::tensorMap: return "a tensor copy is given no valid tensor map: " + copy.rule;
    case Reason::dimensions:
      return fmt::format("a tensor copy has {}, but its map has rank {}", counted(copy.value, "coordinate"),
                         copy.needed);
    case Reason::mode:
      return copy.value != 0 ? "a tiled copy is given a map for im2col" : "an im2col copy is given a tiled map";
    case Reason::reduction: return "a tensor copy asks for a reduction that the type of its map does not have";
    case Reason::rowStart:
      return fmt::format(
          "a tensor copy's first coordinate starts its box at byte {} of a row, but that must be a multiple of {}",
          copy.value, copy.needed);
    case Reason::negativeStore: break;
  }
  return fmt::format("a copy to a tensor has the coordinate {}, but only a copy from one may start outside it",
                     copy.value);
}

std::string mbarrierWaitText(const cause::Stall::Waiters& waiters) {
  const std::string arrivals = "lacks " + counted(waiters.arrivals, "arrival");
  if (waiters.expectedBytes == waiters.deliveredBytes) return "for an mbarrier that " + arrivals;
  return fmt::format("for an mbarrier that {}expects {} bytes, but whose copies bring {}",
                     waiters.arrivals != 0 ? arrivals + " and " : "", grouped(waiters.expectedBytes),
                     grouped(waiters.deliveredBytes));
}

}  // namespace wc::report
