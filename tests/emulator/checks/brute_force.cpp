// Gives every thread a full vector clock, keeps each line's last access by each thread to every byte, and tries every
// pair. It shares no code with the emulator.
#include <algorithm>
#include <array>
#include <map>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include "tests/emulator/checks/random_kernel.hpp"

namespace wc::test {
namespace {

class BruteForce {
 public:
  std::set<std::string> run(const RandomKernel& kernel) {
    for (block_ = 0; block_ < RandomKernel::blocks; ++block_) {
      sharedBytes_.clear();
      const auto runSteps = [&](uint32_t begin, uint32_t end, uint32_t turn) {
        for (line_ = begin + 1; line_ <= end; ++line_) runStep(kernel, kernel.steps[line_ - 1], turn);
      };
      runSteps(0, kernel.loopBegin, 0);
      for (uint32_t turn = 0; turn < kernel.turns; ++turn) runSteps(kernel.loopBegin, kernel.loopEnd, turn);
      runSteps(kernel.loopEnd, kernel.steps.size(), 0);
    }
    std::set<std::string> found;
    for (const auto& [kind, first, second] : found_) {
      found.insert(second == 0 ? fmt::format("{} {}", kind, first) : fmt::format("{} {} {}", kind, first, second));
    }
    return found;
  }

 private:
  using Kind = RandomStep::Kind;
  static constexpr uint32_t allThreads = RandomKernel::blocks * RandomKernel::threads, never = UINT32_MAX;
  /// For each thread, the time of its last step that is known to be done.
  using Lines = std::array<uint32_t, allThreads>;

  struct Event {
    Kind kind;
    uint32_t line, thread;
    uint32_t doneAt;       ///< Its own time, or for a copy that of the wait.
    uint32_t commits = 0;  ///< Since a copy began.
  };

  static void learn(Lines& own, const Lines& other) {
    for (uint32_t thread = 0; thread < allThreads; ++thread) own[thread] = std::max(own[thread], other[thread]);
  }

  void runStep(const RandomKernel& kernel, const RandomStep& step, uint32_t turn) {
    ++now_;
    std::map<uint32_t, std::vector<uint32_t>> meetings, queues;
    for (uint32_t local = 0; local < RandomKernel::threads; ++local) {
      if (!step.runsIn(block_, local)) continue;
      const uint32_t thread = block_ * RandomKernel::threads + local;
      known_[thread][thread] = now_;
      const uint32_t address = step.addressIn(block_, local, turn, kernel.table);
      if (step.locks != 0) {
        queues[address / step.bytes % step.locks].push_back(local);
        continue;
      }
      switch (step.kind) {
        case Kind::barrier:
        case Kind::pairBarrier: meetings[0].push_back(thread); break;
        case Kind::warpBarrier: meetings[local / step.number].push_back(thread); break;
        case Kind::release: learn(flags_[step.number], known_[thread]); break;
        case Kind::acquire: learn(known_[thread], flags_[step.number]); break;
        case Kind::commit:
        case Kind::wait: advanceCopies(step, thread); break;
        default: access(step, thread, address);
      }
    }
    for (const auto& [name, threads] : meetings) {
      Lines pooled{};
      for (const uint32_t thread : threads) learn(pooled, known_[thread]);
      for (const uint32_t thread : threads) known_[thread] = pooled;
    }
    for (size_t round = 0; round < RandomKernel::threads; ++round) {
      for (const auto& [lock, queue] : queues) {
        if (round >= queue.size()) continue;
        const uint32_t thread = block_ * RandomKernel::threads + queue[round];
        learn(known_[thread], locks_[lock]);
        access(step, thread, step.addressIn(block_, queue[round], turn, kernel.table));
        learn(locks_[lock], known_[thread]);
      }
    }
  }

  void advanceCopies(const RandomStep& step, uint32_t thread) {
    std::erase_if(copies_[thread], [&](size_t index) { return events_[index].doneAt != never; });
    for (const size_t index : copies_[thread]) {
      Event& event = events_[index];
      if (step.kind == Kind::commit) ++event.commits;
      if (step.kind == Kind::wait && event.commits > step.number) event.doneAt = now_;
    }
  }

  void access(const RandomStep& step, uint32_t thread, uint32_t address) {
    for (uint32_t offset = address; offset < address + step.bytes; ++offset) {
      Byte& byte = (step.shared ? sharedBytes_ : globalBytes_)[offset];
      // An atomic leaves an unwritten byte undefined, and global memory is an output.
      if (!byte.written && (step.keepsValue || (step.kind == Kind::atomic && !step.shared)))
        found_.insert({"uninitialized", line_, 0});
      byte.written |= step.kind == Kind::store || step.kind == Kind::copy;
      for (const size_t index : byte.events) {
        const Event& other = events_[index];
        const bool agree = other.kind == step.kind && (step.kind == Kind::load || step.kind == Kind::atomic);
        if (agree || other.doneAt <= known_[thread][other.thread]) continue;
        found_.insert(
            {step.shared ? "shared-race" : "global-race", std::min(other.line, line_), std::max(other.line, line_)});
      }
      std::erase_if(byte.events,
                    [&](size_t index) { return events_[index].line == line_ && events_[index].thread == thread; });
      byte.events.push_back(events_.size());
    }
    if (step.kind == Kind::copy) copies_[thread].push_back(events_.size());
    events_.push_back({step.kind, line_, thread, step.kind == Kind::copy ? never : now_});
  }

  struct Byte {
    bool written = false;
    std::vector<size_t> events;
  };

  uint32_t block_ = 0, line_ = 0, now_ = 0;
  std::vector<Lines> known_ = std::vector<Lines>(allThreads);
  std::array<Lines, 2> flags_{};
  std::array<Lines, 7> locks_{};
  std::array<std::vector<size_t>, allThreads> copies_;  ///< In flight.
  std::vector<Event> events_;
  std::map<uint32_t, Byte> sharedBytes_, globalBytes_;

  std::set<std::tuple<std::string_view, uint32_t, uint32_t>> found_;
};

}  // namespace

std::set<std::string> findByBruteForce(const RandomKernel& kernel) { return BruteForce().run(kernel); }

}  // namespace wc::test
