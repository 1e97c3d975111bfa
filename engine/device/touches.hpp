// Which bytes of which allocations a command has read and written, for the check of races between streams.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "emulator/exec/observer.hpp"
#include "engine/device/byte_set.hpp"

namespace wc::engine {

struct Touch {
  using Action = cause::StreamRace::Action;
  enum class Manner : uint8_t {
    plain,
    atomic,  ///< Two such never race.
    poll,    ///< A volatile or ordered load: it expects that someone else writes.
  };

  uint64_t allocation = 0;  ///< Its address.
  Action action = Action::reads;
  Manner manner = Manner::plain;
  bool observes = false;  ///< The kernel may act on what another has signalled here.
  bool signalsHost = false;
  ByteSet bytes;
  std::optional<FindingSite> site;  ///< Of a kernel: the line, and the first thread that used the allocation there.

  bool writes() const { return action != Action::reads; }
};

/// Gathers the touches of one launch, a touch for each line and allocation.
class TouchRecorder final : public exec::Analysis {
 public:
  enum class Watched : uint8_t {
    hostMemory,  ///< What the host can reach.
    allMemory,
    firstStores,  ///< To allocations that have unwritten bytes. The caller marks them as written.
  };

  explicit TouchRecorder(Watched watched);
  ~TouchRecorder() override;

  exec::Interests interests() const override {
    return {.globalAccesses = true, .values = watched_ == Watched::firstStores};
  }
  void beginLaunch(const exec::LaunchView& launch) override;
  exec::Observer& addObserver() override;
  void endLaunch(FindingSet& findings) override;

  std::vector<Touch>& touches() { return touches_; }

 private:
  class Worker;

  Watched watched_;
  exec::LaunchView launch_;
  std::vector<std::unique_ptr<Worker>> workers_;
  std::vector<Touch> touches_;
};

}  // namespace wc::engine
