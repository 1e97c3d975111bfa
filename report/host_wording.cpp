#include "report/host_wording.hpp"

#include <array>

#include <fmt/format.h>

#include "base/text.hpp"
#include "report/race_wording.hpp"

namespace wc::report {
namespace {

std::string_view releasingCall(const cause::Allocation& allocation) {
  if (allocation.origin == "cuMemMap") return "cuMemUnmap";
  if (allocation.origin.ends_with("IpcOpenMemHandle")) return "cudaIpcCloseMemHandle";
  if (allocation.kind == MemoryKind::pinned) return "cudaFreeHost";
  return allocation.kind == MemoryKind::registered ? "cudaHostUnregister" : "cudaFree";
}

std::string reasonText(const cause::InvalidFree& mistake) {
  using Reason = cause::InvalidFree::Reason;
  const std::string& name = mistake.allocation.name;
  switch (mistake.reason) {
    case Reason::freed: return fmt::format("'{}' was freed already", name);
    case Reason::neverRegistered: return "the pointer was never registered";
    case Reason::neverAllocated: return "the pointer is not one that CUDA allocated";
    case Reason::variable: return fmt::format("'{}' is a variable, not an allocation", name);
    case Reason::interior:
      return fmt::format("the pointer is {} into '{}', not at its start", counted(mistake.offset, "byte"), name);
    case Reason::wrongCall: return fmt::format("'{}' must go to {}", name, releasingCall(mistake.allocation));
  }
  return {};
}

std::string reasonText(const cause::InvalidTransfer& mistake) {
  using Reason = cause::InvalidTransfer::Reason;
  const cause::Allocation& memory = mistake.allocation;
  const std::string moves = (mistake.isWrite ? "writes " : "reads ") + counted(mistake.bytes, "byte");
  switch (mistake.reason) {
    case Reason::outside:
      return fmt::format("{} at offset {} of '{}', which has {}", moves, static_cast<int64_t>(mistake.offset),
                         memory.name, counted(memory.bytes, "byte"));
    case Reason::startsOutside:
      return fmt::format("starts at offset {} of '{}', which has {} bytes", mistake.offset, memory.name, memory.bytes);
    case Reason::null: return moves + " through a null pointer";
    case Reason::freed: return fmt::format("{} in '{}', which was freed", moves, memory.name);
    case Reason::hostMemory: return moves + " in host memory, where it was told to expect device memory";
    case Reason::neverAllocated: return moves + " through a pointer that CUDA never allocated";
  }
  return {};
}

std::string reasonText(const cause::RefusedLaunch& refusal) {
  using Reason = cause::RefusedLaunch::Reason;
  switch (refusal.reason) {
    case Reason::notAKernel: return "cudaErrorInvalidResourceHandle: it is not a __global__ function";
    case Reason::noSuchStream: return "cudaErrorInvalidResourceHandle: its stream was destroyed, or never created";
    case Reason::geometry: return "cudaErrorInvalidValue: " + refusal.limit;
    case Reason::dynamicShared:
      return fmt::format(
          "cudaErrorInvalidValue: it asks for {} of dynamic shared memory, but may have {} until cudaFuncSetAttribute "
          "allows more",
          counted(refusal.asked, "byte"), grouped(refusal.allowed));
    case Reason::registers:
      return fmt::format(
          "cudaErrorLaunchOutOfResources: with {} registers a thread, a block may have {} threads, not {}",
          refusal.registers, refusal.allowed, refusal.asked);
    case Reason::notResident:
      return fmt::format(
          "cudaErrorCooperativeLaunchTooLarge: a cooperative grid must be resident at once, and {} of its {} blocks "
          "fit",
          grouped(refusal.allowed), grouped(refusal.asked));
  }
  return {};
}

std::string streamText(uint32_t stream) {
  return stream == 0 ? "the default stream" : fmt::format("stream {}", stream);
}

std::string sideText(const cause::StreamRace::Side& side) {
  constexpr std::array<std::string_view, 5> verbs = {"reads", "writes", "touches", "allocates", "frees"};
  const std::string_view verb = verbs.at(static_cast<size_t>(side.action));
  if (side.name.empty()) return fmt::format("the host {}", verb);
  return fmt::format("{} {}on {} {}", side.name, side.inGraph ? "in a graph " : "", streamText(side.stream), verb);
}

std::string missingWaitText(const cause::StreamRace& race) {
  const std::string earlier = streamText(race.earlier.stream), later = streamText(race.later.stream);
  if (race.later.name.empty()) return fmt::format("call cudaStreamSynchronize on {} first", earlier);
  if (race.earlier.stream == race.later.stream) return "make one node depend on the other";
  if (race.waitedForNothing)
    return fmt::format("{} waited for an event that had not been recorded; call cudaEventRecord on {} first", later,
                       earlier);
  return fmt::format("call cudaEventRecord on {} and cudaStreamWaitEvent on {} between them", earlier, later);
}

}  // namespace

std::string wordingOf(const cause::StreamRace& race) {
  return fmt::format("{} '{}' (at offset {}), which {}, and nothing orders the two; {}", sideText(race.later),
                     race.allocation.name, race.offset, sideText(race.earlier), missingWaitText(race));
}

std::string wordingOf(const cause::NothingChecked& gap) {
  using Reason = cause::NothingChecked::Reason;
  switch (gap.reason) {
    case Reason::noLaunch: return "no kernel ran, so nothing was checked";
    case Reason::noKernelMatches:
      return fmt::format("no kernel that ran matches --kernel '{}', so nothing was checked", gap.subject);
    case Reason::noLaunchInRange: return "--launches chose none of the launches, so nothing was checked";
    case Reason::staticRuntime:
      return fmt::format(
          "{} has the CUDA runtime linked statically, and so finds no device; build it under `warpcount compile`, or "
          "with -cudart shared",
          gap.subject);
  }
  return {};
}

std::string wordingOf(const cause::InvalidFree& mistake) { return mistake.call + ": " + reasonText(mistake); }

std::string wordingOf(const cause::InvalidTransfer& mistake) { return mistake.call + ' ' + reasonText(mistake); }

std::string wordingOf(const cause::HostDereference& mistake) {
  return fmt::format("host code touches '{}', which {}", mistake.allocation.name,
                     mistake.freed ? "was freed" : "only the device can reach; use cudaMemcpy");
}

std::string wordingOf(const cause::UndefinedCopy& mistake) {
  const std::string more = mistake.origin             ? "; " + originText(*mistake.origin)
                           : mistake.looksLikePadding ? "; they may be the padding of structures"
                                                      : "";
  return fmt::format("{} brings the host bytes of '{}' that {} ({} of {} copied, the first at offset {}){}",
                     mistake.call, mistake.allocation.name,
                     mistake.origin ? "hold an undefined value" : "were never written",
                     counted(mistake.undefined, "byte"), grouped(mistake.copied), mistake.firstOffset, more);
}

std::string wordingOf(const cause::Leak& leak) {
  const std::string bytes = counted(leak.bytes, "byte");
  if (leak.allocations == 1) return fmt::format("1 allocation of {} is never freed: '{}'", bytes, leak.first);
  return fmt::format("{} of {} in all are never freed, such as '{}'", counted(leak.allocations, "allocation"), bytes,
                     leak.first);
}

std::string wordingOf(const cause::RefusedLaunch& refusal) {
  return fmt::format("the launch of {} failed with {}{}", refusal.kernel.empty() ? "a function" : refusal.kernel,
                     reasonText(refusal), refusal.unchecked ? "; the program never checked with cudaGetLastError" : "");
}

}  // namespace wc::report
