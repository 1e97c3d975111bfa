// Small kernels around instructions that involve memory or several lanes. The same text runs on both machines.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "emulator/isa/syntax.hpp"
#include "emulator/launch/tensor_map.hpp"
#include "kernels/random.hpp"

namespace wc::test {

/// The body finds its thread's words in %a0, %a1, ... and leaves results in %d0, %d1, ... It may use %t (the thread),
/// %in (the address of its operands), %m (that of `memory`), and the scratch registers %r<8>, %x<24> (64 bits),
/// %h<4> (16 bits) and %p<4>. For Hopper there are also `bar`, a shared word for an mbarrier, %block, its place in the
/// grid, and %tensor, the address of `tensor` or of its map. Each block has its own share of operands, results and
/// memory.
struct Probe {
  enum class Memory : uint8_t { global, shared, sharedAsGeneric };

  std::string name, body;
  uint32_t threads = lanesPerWarp;
  std::vector<uint32_t> operands;  ///< Thread after thread.
  uint32_t results = 0;            ///< Words for each thread.
  std::vector<uint32_t> memory = {0};
  Memory place = Memory::global;
  ElementType type = ElementType::u32;  ///< Of results and memory, so that NaNs can be told.
  std::string architecture = "80";
  /// For a tensor-core sum: the operands without their signs, which give the size of its terms.
  std::vector<uint32_t> magnitudes, memoryMagnitudes;

  std::vector<uint32_t> tensor;
  std::optional<TensorMap> map;
  Dim3 grid;
  std::optional<Dim3> cluster;
  bool fixesCluster = true;  ///< In the kernel, and not in the launch.

  Ptx ptx() const;
  Launch launch() const;
};

/// The results of a launch that has run, and then its memory and its tensor.
std::string answerOf(const Launch& launch);

/// "{%a2, %a3, %a4}" for ("%a", 2, 3).
std::string registerList(std::string_view prefix, uint32_t first, uint32_t count);

/// Every opcode of the family that has none of these words in it.
std::vector<std::string> opcodesWithout(const isa::Family& family, std::initializer_list<std::string_view> words);

inline bool holds(std::string_view text, std::string_view word) { return text.find(word) != std::string_view::npos; }

std::vector<Probe> atomicProbes();
std::vector<Probe> collectiveProbes();
std::vector<Probe> asynchronousProbes();
std::vector<Probe> matrixMemoryProbes();
std::vector<Probe> matrixProductProbes();
std::vector<Probe> warpgroupProbes();
std::vector<Probe> bulkCopyProbes();
std::vector<Probe> clusterProbes();
/// Their kernels do nothing: the answer is whether the driver takes the map.
std::vector<Probe> tensorMapProbes();
inline constexpr std::string_view refusedAnswer = "refused";

/// Words whose halves count up from `first`.
std::vector<uint32_t> countingHalves(uint32_t first, uint32_t words);

struct RandomWord {
  uint32_t bits, signs;
};

/// Floats spread over eight binades. Every other integer sum starts close to overflowing.
RandomWord randomWord(const std::string& type, uint32_t place, Mulberry32& generator);

/// Words of ordinary numbers of the type that ends an opcode, and of small ones for `inc` and `dec`.
std::vector<uint32_t> reducedWords(std::string_view opcode, uint32_t count, uint32_t seed);

/// Thread 0 sets %p3, and makes `bar` wait for one arrival. All that was written before is then ready for bulk copies.
inline constexpr const char* prepareBulk =
    "setp.eq.u32 %p3, %t, 0; @%p3 mbarrier.init.shared.b64 [bar], 1; fence.proxy.async; bar.sync 0; ";
/// Sets %d0 once `bar` completes its first phase. It gives up in time, so that a wrong probe cannot hang a GPU.
inline constexpr const char* awaitBulk =
    " mov.u32 %r7, 0; AWAIT: mbarrier.test_wait.parity.acquire.cluster.shared.b64 %p2, [bar], 0; selp.u32 %d0, 1, 0, "
    "%p2;"
    " @%p2 bra DONE; add.u32 %r7, %r7, 1; setp.lt.u32 %p2, %r7, 100000; @%p2 bra AWAIT; DONE: ";

}  // namespace wc::test
