// Small random kernels, as PTX and as plain data, and a brute-force checker that works on the data alone.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "emulator/launch/launch.hpp"

namespace wc::test {

struct RandomStep {
  enum class Kind : uint8_t {
    load,
    store,
    atomic,
    copy,  ///< cp.async to shared memory.
    commit,
    wait,
    barrier,
    pairBarrier,  ///< Of two neighbouring warps.
    warpBarrier,
    release,  ///< An atomic on a flag.
    acquire,  ///< A load of it.
  };

  /// Threads `first` to `first + count - 1` run it, in every block or in one.
  bool runsIn(uint32_t block, uint32_t thread) const {
    return thread - first < count && (onlyBlock < 0 || block == static_cast<uint32_t>(onlyBlock));
  }
  /// `table` is in the kernel's memory, so an address that goes through it depends on data.
  uint32_t addressIn(uint32_t block, uint32_t thread, uint32_t turn, const std::vector<uint32_t>& table) const {
    const uint32_t index = (thread ^ twist) * stride + block * blockStride + turn * turnStride + offset;
    return (looksUp ? table[index % table.size()] : index) % elements * bytes;
  }

  Kind kind{};
  uint32_t first = 0, count = 0;
  int onlyBlock = -1;
  bool shared = false;
  uint32_t bytes = 4, twist = 0, stride = 0, blockStride = 0, turnStride = 0, offset = 0, elements = 1;
  bool looksUp = false;
  bool keepsValue = false;  ///< A load stores what it read to the output.
  uint32_t locks = 0;   ///< If not 0, a load or store is made under the one of so many locks that its element picks.
  uint32_t number = 0;  ///< Of the flag, of the groups that a wait leaves, or of the lanes that meet in a warp barrier.
};

/// Step i is on source line i + 1. Its arguments are `arrayBytes` unwritten bytes, `flagBytes` zeros, the table, and
/// 16 bytes of output for each thread.
struct RandomKernel {
  static constexpr uint32_t blocks = 3, threads = 96, arrayBytes = 8192, flagBytes = 64;

  explicit RandomKernel(uint32_t seed);

  Ptx ptx() const;

  std::vector<RandomStep> steps;
  uint32_t loopBegin = 0, loopEnd = 0, turns = 1;  ///< Those steps run so many times.
  std::vector<uint32_t> table;
};

/// "shared-race 2 5", "uninitialized 3", as if blocks ran one by one and the threads of each in lockstep.
std::set<std::string> findByBruteForce(const RandomKernel& kernel);

}  // namespace wc::test
