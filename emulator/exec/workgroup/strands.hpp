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
  Frame* frame = nullptr;
  uint32_t block = 0;
  Wait wait = Wait::nothing;
  uint64_t detail = 0;  ///< The barrier's number, or Polling::changes when it fell asleep.
  Site pollSite;
  LaneMask lanes;

  BoundBlock& code() const { return frame->function->blocks[block]; }
  bool waitsInExit() const { return wait == Wait::barrier || wait == Wait::collective; }
};

class Strands {
 public:
  void begin(Frame& frame, const Context& context);

  /// Adds lanes at a place, joining any that wait there for the same thing.
  void park(Frame& frame, uint32_t block, const LaneMask& lanes, Wait wait = Wait::nothing, uint64_t detail = 0,
            Site pollSite = {});
  /// Parks lanes that split from the running strand and lie ahead of it.
  void parkAhead(Frame& frame, uint32_t block, const LaneMask& lanes);

  /// Takes out the strand that should run, and marks the registers that the others hold. False if none can.
  bool takeNext(const Context& context, Strand& next);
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
  void hold(Frame& frame, const std::vector<passes::Slot>& slots);
  void noteOthers(Frame& frame, uint32_t warps);

  std::vector<Strand> parked_;
  std::vector<Value*> held_;
  uint32_t limit_ = 0;
  uint32_t currentWarp_ = 0;  ///< As a bit.
  uint64_t random_ = 0;
};

}  // namespace wc::exec
