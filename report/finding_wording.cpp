#include "report/finding_wording.hpp"

#include <array>

#include <fmt/format.h>

#include "base/text.hpp"
#include "report/async_wording.hpp"
#include "report/dialect_wording.hpp"
#include "report/host_wording.hpp"
#include "report/race_wording.hpp"

namespace wc::report {
namespace {

std::string accessText(const cause::Access& access) {
  constexpr std::array<std::string_view, 3> kinds = {"load", "store", "atomic"};
  constexpr std::array<std::string_view, 6> spaces = {"generic", "global", "shared", "local", "constant", "parameter"};
  return fmt::format("{} {}-byte {} {}", access.bytes == 8 ? "an" : "a", access.bytes,
                     spaces.at(static_cast<size_t>(access.space)), kinds.at(static_cast<size_t>(access.kind)));
}

/// A signed index that passes 2^31 turns negative.
bool seemsToHaveWrapped(const cause::Place& place) {
  const int64_t wrap = int64_t{place.elementBytes} << 32;
  return place.offset < 0 && static_cast<uint64_t>(place.offset + wrap) < place.bytes;
}

std::string wordingOf(const cause::OutOfBounds& fault) {
  const auto& [name, offset, bytes, elementBytes] = fault.place;
  const int64_t element = elementBytes;
  const std::string place = offset % element != 0 || bytes % element != 0
                                ? fmt::format("byte {} of '{}', which has {} bytes", offset, name, bytes)
                                : fmt::format("element {} (byte {}) of '{}', which has {} elements ({} bytes)",
                                              offset / element, offset, name, bytes / element, bytes);
  return accessText(fault.access) + " is out of bounds at " + place +
         (seemsToHaveWrapped(fault.place) ? "; a 32-bit index seems to have overflowed, so compute it in size_t" : "");
}

std::string wordingOf(const cause::OutsideLocalArray& fault) {
  const cause::Place& place = fault.place;
  return fmt::format(
      "{} is out of bounds at element {} (byte {}) of the local array at byte {} of the stack frame, which has room "
      "for {} elements",
      accessText(fault.access), place.offset / place.elementBytes, place.offset, fault.arrayOffset,
      place.bytes / place.elementBytes);
}

std::string wordingOf(const cause::AliasedArrays& arrays) {
  return fmt::format(
      "'{0}' is read after a store to '{1}' has overwritten it: all extern __shared__ arrays start at one address, so "
      "declare one, and make '{1}' a pointer into it",
      arrays.read, arrays.overwrittenThrough);
}

std::string wordingOf(cause::BarrierBeyondBlock fault) {
  return fmt::format("barrier {} waits for {} threads, but the block has only {}", fault.number, fault.threads,
                     fault.blockThreads);
}

std::string wordingOf(cause::DifferentBarrierCounts fault) {
  const auto count = [](uint32_t threads) { return threads == 0 ? "all" : std::to_string(threads); };
  return fmt::format(
      "some threads wait at barrier {} for {} threads and others for {}, but all must give the same count",
      fault.number, count(fault.first), count(fault.second));
}

std::string wordingOf(const cause::OutsideStack& fault) {
  return fmt::format("{} is at byte {} of a thread's local memory, which has {} bytes", accessText(fault.access),
                     fault.offset, fault.stackBytes);
}

std::string wordingOf(const cause::StoreToConstant& fault) {
  return accessText(fault.access) + " goes to memory that a kernel can only read";
}

std::string wordingOf(const cause::WildAddress& fault) {
  const std::string access = accessText(fault.access);
  if (fault.access.space != Space::global) {
    return fmt::format("{} is at address {:#x}, where no variable is", access, fault.address);
  }
  if (fault.isNull()) return fmt::format("{} goes through a null pointer (address {:#x})", access, fault.address);
  std::string text =
      fmt::format("{} is at address {:#x}, which is in no allocation: a host pointer, freed memory or a wild index",
                  access, fault.address);
  if (fault.argument == 0) return text;
  return fmt::format("{}; argument {} points into {}", text, fault.argument,
                     fault.freed.empty() ? "host memory, which a kernel cannot reach"
                                         : fmt::format("'{}', which was freed", fault.freed));
}

std::string wordingOf(const cause::Misaligned& fault) {
  // A global address changes from run to run, so only the digits that matter are shown.
  const std::string address = fault.access.space == Space::global ? fmt::format("0x...{:02x}", fault.address & 0xFF)
                                                                  : fmt::format("{:#x}", fault.address);
  const std::string place =
      fault.place.name.empty() ? "" : fmt::format(" (byte {} of '{}')", fault.place.offset, fault.place.name);
  return fmt::format("{} is at address {}{}, which is aligned to {} bytes where {} are needed",
                     accessText(fault.access), address, place, fault.alignment, fault.needed);
}

std::string wordingOf(const cause::WildCall& fault) {
  return fmt::format("a call goes to address {:#x}, where no device function is", fault.address);
}

std::string wordingOf(const cause::StackOverflow& fault) {
  return fmt::format("the stack overflows after {} nested calls; the limits are {} calls and {} bytes", fault.calls,
                     fault.mostCalls, fault.mostBytes);
}

std::string wordingOf(cause::Trap /*fault*/) { return "the kernel stops itself with a trap"; }

std::string wordingOf(const cause::FailedAssertion& fault) {
  return fmt::format("the assertion `{}` fails in {}", fault.condition, fault.function);
}

std::string wordingOf(cause::InvalidDeviceFree /*fault*/) {
  return "free is given a pointer that malloc did not return to a kernel, or that was freed already";
}

std::string wordingOf(cause::DivisionByZero /*fault*/) {
  return "an integer is divided by zero; a GPU does not trap, but gives a meaningless value";
}

std::string wordingOf(cause::Interrupted /*fault*/) { return "the kernel was interrupted here"; }

std::string wordingOf(cause::TimedOut fault) {
  return fmt::format("the kernel was still running here after {} seconds", fault.seconds);
}

std::string wordingOf(cause::NoSuchBarrier fault) {
  return fmt::format("there is no barrier {}: they are numbered 0 to 15", fault.number);
}

std::string wordingOf(cause::BarrierOfPartialWarps fault) {
  return fmt::format("a barrier for {} threads: the count must be a multiple of 32", fault.threads);
}

std::string wordingOf(cause::DifferentBarriers /*fault*/, std::span<const FindingSite> sites) {
  return fmt::format(
      "the threads of a block wait at {} different barriers, but all must reach the same "
      "__syncthreads(); move it out of the branch",
      sites.size());
}

std::string wordingOf(cause::SkippedBarrier fault) {
  return fmt::format(
      "only some threads of a block reach this __syncthreads(): {} go round it and carry on, so it does not "
      "order them; move it out of the branch or give all threads the same number of turns in the loop",
      fault.absentThreads);
}

std::string wordingOf(cause::SkippedCollective fault) {
  return fmt::format(
      "the mask of a warp operation, {:#010x}, names lanes that go round it and never come ({:#010x}); "
      "move it out of the branch, or make the mask with __ballot_sync() before it",
      fault.mask, fault.absentLanes);
}

std::string wordingOf(cause::LaneOutsideMask fault) {
  return fmt::format("lane {} takes part in a warp operation whose mask, {:#010x}, leaves it out", fault.lane,
                     fault.mask);
}

std::string wordingOf(cause::ShuffleFromExitedLane fault) {
  return fmt::format(
      "a shuffle reads lane {}, which its mask names but which never comes, so the value is undefined; "
      "keep all lanes of the warp alive, with a neutral value",
      fault.lane);
}

std::string wordingOf(cause::OutOfRoom /*limit*/) {
  return "the checks ran out of room and forgot some accesses, so there may be races that they missed; try a smaller "
         "launch";
}

std::string waitText(const cause::Stall::Waiters& waiters) {
  using For = cause::Stall::Waiters::For;
  if (waiters.what == For::memory) return "for a value in memory that nobody will change";
  if (waiters.what == For::cluster) return "at the cluster's barrier";
  if (waiters.what == For::mbarrier) return mbarrierWaitText(waiters);
  if (waiters.what == For::barrier && waiters.barrier >= 16) return "for the other warps of a wgmma";
  if (waiters.what == For::barrier)
    return waiters.barrier == 0 ? "at a barrier" : fmt::format("at barrier {}", waiters.barrier);
  return fmt::format("in a warp operation whose mask, {:#010x}, names lanes that never come ({:#010x})", waiters.mask,
                     waiters.absentLanes);
}

std::string wordingOf(const cause::Stall& stall, std::span<const FindingSite> sites) {
  std::string text = "no thread can go on";
  for (size_t index = 0; index < sites.size(); ++index) {
    const cause::Stall::Waiters& waiters = stall.waiters[index];
    text += fmt::format("{} {} {} on line {} {}", index == 0 ? ':' : ';', waiters.threads,
                        waiters.threads == 1 ? "thread waits" : "threads wait", sites[index].source.line,
                        waitText(waiters));
  }
  return text;
}

}  // namespace

std::string messageOf(const Finding& finding, Dialect dialect) {
  const auto word = [&](const auto& cause) {
    if constexpr (requires { wordingOf(cause, finding.sites); }) {
      return wordingOf(cause, finding.sites);
    } else {
      return wordingOf(cause);
    }
  };
  const std::optional<std::string> own = wordingIn(dialect, finding);
  std::string message = own ? *own : translated(std::visit(word, finding.cause), dialect);
  if (finding.callNumber != 0 && (finding.sites.empty() || !finding.sites[0].onHost))
    message += fmt::format(" (in call {} of that function)", grouped(finding.callNumber));
  if (finding.launchNumber) message += fmt::format(" (in launch {})", grouped(*finding.launchNumber));
  if (!finding.process.empty()) message += fmt::format(" (in the process `{}`)", finding.process);
  return finding.kernel.empty() ? message : fmt::format("in {}: {}", finding.kernel, message);
}

}  // namespace wc::report
