// The strands of a workgroup that are not running, and the choice of which runs next.
//
// A strand is some lanes at one place: a frame, which stands for the whole call stack, and a block. The lowest strand
// runs until it has caught up with another, and strands that meet become one. A schedule only narrows that choice to
// one warp's lanes.
#pragma once

#include <cstdint>
#include <vector>

#include "emulator/exec/workgroup/bound_function.hpp"

namespace wc::exec {

enum class Wait : uint8_t {
  nothing,
  barrier,     ///< In its block's exit.
  collective,  ///< Likewise.
  change,      ///< It keeps reading memory that has not changed.
  turn,        ///< It has polled for so long that the others deserve a turn, whatever it did meanwhile.
};

struct Strand {
  Strand(Frame& in, uint32_t at, Wait reason, uint64_t what, Site poll, const LaneMask& own)
      : frame(&in), block(at), wait(reason), detail(what), pollSite(poll), lanes(own) {}

  Frame* frame;
  uint32_t block;
  Wait wait;
  uint64_t detail;  ///< The barrier's number, or Polling::changes when it fell asleep.
  Site pollSite;
  const std::byte* pollAddress = nullptr;
  uint64_t lanesSerial = 0;  ///< As in Context, or 0 if these lanes have none yet.
  LaneMask lanes;

  BoundBlock& code() const { return frame->function->blocks[block]; }
  bool waitsInExit() const { return wait == Wait::barrier || wait == Wait::collective; }
};

class Strands {
 public:
  struct Place {
    Frame* frame = nullptr;
    uint32_t block = 0;
  };

  /// Starts a workgroup, and then does as `takeNext`.
  Place begin(Frame& frame, Context& context);

  /// Adds lanes at a place, joining any that wait there for the same thing.
  Strand& park(Frame& frame, uint32_t block, const LaneMask& lanes, Wait wait = Wait::nothing, uint64_t detail = 0,
               Site pollSite = {});
  /// Parks lanes that split from the running strand and lie ahead of it.
  void parkAhead(Frame& frame, uint32_t block, const LaneMask& lanes, uint64_t serial);

  /// Gives the context the lanes of the strand that should run, and marks the registers that the others hold. There is
  /// no frame if none can run.
  Place takeNext(Context& context);
  /// The running strand has come to the limit. True if it could simply take in those that wait there, and go on.
  bool rejoin(Context& context, Frame& frame, uint32_t block);
  /// The running strand must be parked before it enters this block or a later one.
  uint32_t limit() const { return limit_; }

  /// Lets these lanes past the barrier or collective that they wait in.
  void release(const LaneMask& lanes, Wait wait);
  /// Wakes those that sleep on memory. False if there are none.
  bool wakeAll();
  void releaseHeldRegisters();

  const std::vector<Strand>& parked() const { return parked_; }

 private:
  uint32_t warpsToRun(Schedule::Kind schedule);
  bool takeIn(LaneMask& lanes, Place place);
  LaneMask takeWarp(uint32_t warp, Place place);
  void remove(const Strand& strand) { parked_.erase(parked_.begin() + (&strand - parked_.data())); }
  void hold(Frame& frame, const std::vector<passes::Slot>& slots);
  void noteOthers(Frame& frame, uint32_t warps);

  std::vector<Strand> parked_;
  struct Hold {
    Value* registers;
    const std::vector<passes::Slot>* slots;
  };
  std::vector<Hold> held_;
  bool inLockstep_ = true;
  uint32_t limit_ = 0;
  uint32_t currentWarp_ = 0;  ///< As a bit.
  uint64_t random_ = 0;
};

}  // namespace wc::exec
