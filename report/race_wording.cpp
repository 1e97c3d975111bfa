#include "report/race_wording.hpp"

#include <array>

#include <fmt/format.h>

#include "report/source_text.hpp"

namespace wc::report {
namespace {

using Hazard = cause::Race::Hazard;

/// With only as many coordinates as the launch uses.
std::string coordinatesText(Dim3 extent, Dim3 point) {
  if (extent.z > 1) return fmt::format("({},{},{})", point.x, point.y, point.z);
  return extent.y > 1 ? fmt::format("({},{})", point.x, point.y) : fmt::format("{}", point.x);
}

std::string_view verbOf(const cause::Party& party) {
  if (party.kind == AccessKind::atomic) return "atomically updates";
  if (party.asynchronous) return party.kind == AccessKind::store ? "copies to" : "copies from";
  return party.kind == AccessKind::store ? "writes" : "reads";
}

std::string_view cureFor(const cause::Undefined& undefined) {
  if (undefined.source == cause::Undefined::Source::laneOutsideMask)
    return "read only lanes that the mask names, or widen the mask";
  if (undefined.space == Space::local) return "give the array or variable a value first";
  return undefined.space == Space::shared
             ? "shared memory starts with leftovers, so fill every slot that is read, also in threads that have no "
               "input"
             : "fill the buffer before the launch, or assign to the element before adding to it";
}

struct RaceWording {
  const cause::Race& race;
  const FindingSite &earlier, &later;

  bool acrossBlocks() const { return race.earlierIsUnknown || earlier.block != later.block; }
  bool inOneWarp() const {
    const Dim3& block = race.geometry.block;
    return block.indexOf(earlier.thread) / lanesPerWarp == block.indexOf(later.thread) / lanesPerWarp;
  }

  std::string diagnosis() const {
    switch (race.hazard) {
      case Hazard::notAcquired:
        return "; a flag or ticket puts them in order, but no fence follows its read, so the second may come too "
               "early; add __threadfence() after reading it";
      case Hazard::sameValue:
        return ", in no fixed order; both store the same value, so this is harmless for as long as they do; let one "
               "thread store it, or use an atomic";
      case Hazard::readOnly:
        return "; the read goes through the read-only cache, as __ldg() and const __restrict__ pointers do, which need "
               "not "
               "show what the launch writes; drop __restrict__ where a buffer is both input and output";
      case Hazard::volatileOnly:
        return inOneWarp() ? "; volatile does not order them, and the lanes of a warp need not keep step; put "
                             "__syncwarp() between the two"
                           : "; volatile does not order them; put __syncthreads() between the two";
      default: return ", with nothing to order them; " + cure();
    }
  }

  std::string cure() const {
    if (race.hazard == Hazard::firstGuess) {
      return "that is harmless if the read only starts a compare-and-swap loop, or spares an atomicMin or atomicMax; "
             "make it volatile";
    }

    if (race.earlier.asynchronous && !acrossBlocks()) {
      return "a cp.async is done only once its own thread has waited for it, and other threads need a barrier after "
             "that wait";
    }
    if (acrossBlocks() && (race.earlier.blockScope || race.later.blockScope)) {
      return "an atomic of block scope does not reach across blocks; use one of device scope";
    }
    std::string barrier = acrossBlocks()
                              ? "barriers such as __syncthreads() do not reach across blocks: use two launches, "
                                "or __threadfence() before and after an atomic flag"
                          : inOneWarp() ? "put __syncthreads() between the two, or __syncwarp() if only the "
                                          "lanes of one warp share the data"
                                        : "put __syncthreads() between the two";
    if (race.earlier.kind == AccessKind::atomic || race.later.kind == AccessKind::atomic) {
      return barrier + "; or else make the plain access volatile or atomic";
    }
    if (earlier.source == later.source) {
      return "if they update one element, use an atomic; otherwise check the index, or " + barrier;
    }
    if (race.earlier.kind == AccessKind::load && !acrossBlocks()) return "the write must wait for the read: " + barrier;
    return barrier;
  }
};

}  // namespace

std::string threadText(const Geometry& geometry, const FindingSite& site, bool withBlock) {
  const std::string thread = "thread " + coordinatesText(geometry.block, site.thread);
  return withBlock ? thread + " of block " + coordinatesText(geometry.grid, site.block) : thread;
}

std::string lineText(const FindingSite& site, const FindingSite& first) {
  const auto& [file, line] = site.source;
  if (file == first.source.file) return fmt::format("line {}", line);
  return fmt::format("line {} of {}", line, file.substr(file.rfind('/') + 1));
}

std::string elementText(const cause::Place& place) {
  return fmt::format("element {} of '{}'", place.offset / place.elementBytes, place.name);
}

std::string wordingOf(const cause::Race& race, std::span<const FindingSite> sites) {
  const RaceWording wording{race, sites[0], sites[1]};
  return fmt::format(
      "{} {} {} on line {} and {} {} it on {}{}{}",
      race.earlierIsUnknown ? "a thread of another block" : threadText(race.geometry, sites[0], wording.acrossBlocks()),
      verbOf(race.earlier), elementText(race.place), sites[0].source.line,
      threadText(race.geometry, sites[1], wording.acrossBlocks()), verbOf(race.later), lineText(sites[1], sites[0]),
      race.lastLine != 0 ? fmt::format(", and so on from line {} to line {}", race.firstLine, race.lastLine) : "",
      wording.diagnosis());
}

std::string wordingOf(const cause::UndefinedValue& value, std::span<const FindingSite> sites) {
  const std::array<std::string, 4> uses = {"decides a branch", "decides an address",
                                           fmt::format("reaches '{}'", value.output), "is printed"};
  const FindingSite& origin = sites.back();
  const bool isApart = sites.size() > 1;
  return fmt::format("{}, and {}the value {}; {}",
                     originText({value.origin, origin}, isApart ? &sites.front().source : &origin.source),
                     isApart ? fmt::format("on line {} ", sites.front().source.line) : "",
                     uses.at(static_cast<size_t>(value.use)), cureFor(value.origin));
}

std::string originText(const UndefinedOrigin& origin, const SourceLine* from) {
  const auto& [what, site] = origin;
  const std::string where = from == nullptr || from->file != site.source.file
                                ? fmt::format("at {} ", placeText(site.source))
                            : *from != site.source ? fmt::format("on line {} ", site.source.line)
                                                   : "";
  const std::string thread = where + threadText(what.geometry, site);
  if (what.source == cause::Undefined::Source::laneOutsideMask) {
    return fmt::format("{} shuffles from a lane outside the mask {:#010x}, which gives an undefined value", thread,
                       what.mask);
  }
  return fmt::format("{} {} {}, which nothing has written", thread, verbOf(what.reader),
                     what.space == Space::local ? fmt::format("byte {} of its local memory", what.place.offset)
                                                : elementText(what.place));
}

}  // namespace wc::report
