#include "engine/calibration.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "emulator/launch/tensor_map.hpp"

namespace wc::engine {
namespace {

// As the kernels have them.
constexpr uint32_t stepsPerRound = 64, accessesPerRound = 16, elementsPerThread = 4, mmaFlops = 2 * 16 * 8 * 8;
/// The instructions between two loads of a chase.
constexpr double sharedChaseSteps = 4, globalChaseSteps = 3;

constexpr uint32_t usualThreads = 256, wordsPerLine = 32, wordsPerSector = 8;
constexpr uint32_t dramWords = 128 << 20;  ///< Several times the largest L2.

Argument wordsOnGpu(uint64_t count) { return Buffer{"data", ElementType::u32, {count}}; }

class Calibration {
 public:
  Calibration(const counts::GpuModel& gpu, const Stopwatch& stopwatch)
      : gpu_(gpu),
        stopwatch_(stopwatch),
        full_{{gpu.multiprocessors * (gpu.threadsPerSm / usualThreads)}, {usualThreads}},
        l2Words_(std::bit_floor(std::max(gpu.l2Bytes, 1U << 20) / 16)),
        rates_(gpu.rates) {}

  counts::Rates run() {
    measureStarts();
    measurePipes();
    measureLoadPath();
    measureLatencies();
    measureL2();
    measureDram();
    if (gpu_.computeCapability == 90) {
      measureWarpgroups();
      measureCopyEngine();
      measureClusters();
    } else {
      rates_.tensor8FlopsPerCycle = 2 * rates_.tensorFlopsPerCycle;
    }
    for (const counts::RateFigure& figure : counts::rateFigures()) {
      double& rate = rates_.*figure.member;
      if (!std::isfinite(rate) || rate <= 0) {
        throw GpuError(fmt::format("the times give {} as {:.4g}; is another program using the GPU?", figure.key, rate));
      }
      rate = std::stod(fmt::format("{:.4g}", rate));
    }
    return rates_;
  }

 private:
  /// Beyond those of an empty launch.
  double cycles(const std::string& name, const Launch& launch) const {
    return (stopwatch_(name, launch) - rates_.launchMicroseconds) * gpu_.clockMHz;
  }

  /// For each round of each warp of one SM.
  double perRound(const std::string& kernel, Geometry geometry, uint32_t rounds, const std::vector<uint32_t>& more = {},
                  const std::string& variant = "", uint64_t words = 1 << 16) const {
    Launch launch{kernel, geometry, {Scalar::of(rounds), Scalar::of(0U), wordsOnGpu(words)}};
    for (const uint32_t number : more) launch.arguments.emplace_back(Scalar::of(number));
    const uint32_t warps = std::max(1U, geometry.grid.x / gpu_.multiprocessors) * geometry.block.x / lanesPerWarp;
    return cycles(kernel + variant, launch) / rounds / warps;
  }

  void measureStarts() {
    rates_.launchMicroseconds = stopwatch_("nothing", {"nothing", oneWarp_});
    constexpr uint32_t turns = 256;
    const auto perBlock = [&](const std::string& name, uint32_t threads, uint32_t sharedBytes) {
      return cycles(name, {"nothing", {{turns * gpu_.multiprocessors}, {threads}, sharedBytes}}) / turns;
    };
    rates_.blocksPerMicrosecond = gpu_.multiprocessors * gpu_.clockMHz / perBlock("manyBlocks", lanesPerWarp, 0);
    // With all its shared memory a block is alone on its SM, and the next must wait.
    const double small = perBlock("smallBlocksInTurn", lanesPerWarp, gpu_.sharedBytesPerBlock);
    const double large = perBlock("largeBlocksInTurn", gpu_.threadsPerBlock, gpu_.sharedBytesPerBlock);
    rates_.warpStartCycles = std::max(0.25, (large - small) * lanesPerWarp / (gpu_.threadsPerBlock - lanesPerWarp));
    rates_.blockLatency = small - rates_.warpStartCycles;
  }

  void measurePipes() {
    const auto rate = [&](const char* kernel) { return perRound(kernel, full_, 128) / stepsPerRound; };
    rates_.float32Cycles = rate("float32Rate");
    rates_.float64Cycles = rate("float64Rate");
    rates_.float16Cycles = rate("float16Rate");
    rates_.integerCycles = rate("integerRate");
    rates_.multiplyCycles = rate("multiplyRate");
    rates_.specialCycles = rate("specialRate");
    rates_.shuffleCycles = rate("shuffleRate");
    rates_.tensorFlopsPerCycle = mmaFlops / rate("tensorRate");

    constexpr uint32_t rounds = 256;
    const auto barrier = [&](const std::string& name, Geometry geometry) {
      return cycles(name, {"barriers", geometry, {Scalar::of(rounds)}}) / rounds / accessesPerRound;
    };
    rates_.barrierCycles = barrier("manyBarriers", full_) * lanesPerWarp / gpu_.threadsPerSm;
    rates_.barrierLatency = barrier("barriers", oneWarp_) - rates_.barrierCycles;
  }

  void measureLoadPath() {
    const auto access = [&](const char* kernel, uint32_t rounds, uint32_t stride) {
      return perRound(kernel, full_, rounds, {stride}) / accessesPerRound / lanesPerWarp;
    };
    rates_.wavefrontCycles = access("sharedLoads", 16, wordsPerLine);  // All lanes in one bank.
    rates_.tagCycles = access("cachedLoads", 16, wordsPerLine + 1);    // Each in a line and a bank of its own.
    rates_.constantCycles = access("constantLoads", 8, 1);
    rates_.sharedFloatAtomicCycles = access("sharedFloatAtomics", 2, 0);
  }

  void measureLatencies() {
    const auto latency = [&](const char* kernel) { return perRound(kernel, oneWarp_, 256) / stepsPerRound; };
    const double step = rates_.arithmeticLatency = latency("float32Latency");
    rates_.float64Latency = latency("float64Latency");
    rates_.specialLatency = latency("specialLatency");
    rates_.shuffleLatency = latency("shuffleLatency");
    rates_.tensorLatency = latency("tensorLatency");
    rates_.branchLatency = perRound("branches", oneWarp_, 8192) - 2 * step;  // Less the count and its comparison.
    rates_.sharedLatency = perRound("sharedChase", oneWarp_, 256, {1}) / accessesPerRound - sharedChaseSteps * step;

    const auto chase = [&](const char* level, uint32_t rounds, uint32_t lines, uint32_t words) {
      return perRound("globalChase", oneWarp_, rounds, {lines * wordsPerLine, words - 1}, level, words + 1) /
                 accessesPerRound -
             globalChaseSteps * step;
    };
    rates_.l1Latency = chase("InL1", 256, 1, 1024);
    rates_.l2Latency = chase("InL2", 256, 33, l2Words_ / 2);
    rates_.dramLatency = chase("InDram", 64, 33, dramWords);
  }

  /// The elements a cycle of a kernel that sweeps `elements` of `elementWords` words, `stride` apart, `passes` times.
  double sweep(const std::string& name, const std::string& kernel, uint64_t elements, uint32_t elementWords,
               uint32_t stride, double passes) const {
    const auto chunks = static_cast<uint32_t>(elements / usualThreads / elementsPerThread);
    const auto blocks = static_cast<uint32_t>(chunks * passes);
    const Launch launch{kernel,
                        {{blocks}, {usualThreads}},
                        {Scalar::of(chunks), Scalar::of(0U), wordsOnGpu(elements * elementWords * std::max(1U, stride)),
                         Scalar::of(stride)}};
    return double{usualThreads} * elementsPerThread * blocks / cycles(name, launch);
  }

  void measureL2() {
    constexpr double quadsPerSector = 2;
    const double cached = sweep("readL2", "readQuads", l2Words_ / 4, 4, 1, 64);
    rates_.l2ReadSectorsPerCycle = cached / quadsPerSector;
    rates_.l2WriteSectorsPerCycle = sweep("writeL2", "writeQuads", l2Words_ / 4, 4, 1, 64) / quadsPerSector;
    rates_.l2ReadLinesPerCycle = sweep("gatherL2", "readWords", l2Words_, 1, 0, 4);
    rates_.l2AtomicSectorsPerCycle = sweep("addL2", "addWords", l2Words_, 1, 0, 4);

    constexpr uint32_t blocks = 256;
    const auto together = [&](const char* kernel) {
      return cycles(kernel, {kernel, {{blocks}, {usualThreads}}, {wordsOnGpu(1), Scalar::of(0U)}}) / blocks /
             usualThreads;
    };
    rates_.floatAtomicCycles = together("addTogether");
    rates_.integerAtomicCycles = together("countTogether");

    const double uncached = sweep("readDram", "readQuads", dramWords / 4, 4, 1, 1);
    rates_.dramReadBytesPerCycle = 16 * uncached;
    rates_.l2UsableBytes = sizeAtWhichReadsTake((1 / cached + 1 / uncached) / 2, 1 / cached);
  }

  /// Grows the data until an element takes so many cycles.
  double sizeAtWhichReadsTake(double wanted, double least) const {
    double lastBytes = 4.0 * l2Words_, last = least;
    for (uint32_t percent = 40; percent <= 150; percent += 5) {
      const uint64_t quads = uint64_t{gpu_.l2Bytes} * percent / 100 / 16;
      const double bytes = 16.0 * static_cast<double>(quads);
      const double now = 1 / sweep(fmt::format("read{}PercentOfL2", percent), "readQuads", quads, 4, 1, 12);
      if (now >= wanted) return std::lerp(lastBytes, bytes, (wanted - last) / (now - last));
      std::tie(lastBytes, last) = std::pair(bytes, now);
    }
    return lastBytes;
  }

  void measureDram() {
    constexpr uint32_t quads = dramWords / 2 / 4;
    const Launch copy{
        "copyQuads", {{quads / usualThreads}, {usualThreads}}, {wordsOnGpu(dramWords / 2), wordsOnGpu(dramWords / 2)}};
    rates_.dramCopyBytesPerCycle = 4.0 * dramWords / cycles("copyDram", copy);
    rates_.dramLinesPerCycle = sweep("gatherDram", "readWords", dramWords, 1, 0, 0.5 / wordsPerSector);
  }

  void measureWarpgroups() {
    constexpr double flopsPerRound = 4 * 2 * 64 * 128 * 16, narrowMmaFlops = 2 * 16 * 8 * 32;
    constexpr uint32_t sharedBytes = 24 << 10, warpgroup = 128, rounds = 512;
    // Less what it takes to make the factors.
    const auto perRoundOf = [&](const std::string& kernel, uint32_t blocks, uint32_t threads) {
      const auto of = [&](const char* variant, uint32_t count) {
        return cycles(kernel + variant,
                      {kernel, {{blocks}, {threads}, sharedBytes}, {Scalar::of(count), Scalar::of(0U), wordsOnGpu(1)}});
      };
      const double start = of("Start", 1);
      return (of("", 1 + rounds) - start) / rounds;
    };
    const double round = perRoundOf("warpgroupRate", gpu_.multiprocessors, 2 * warpgroup) / 2;
    rates_.warpgroupFlopsPerCycle = flopsPerRound / round;
    rates_.warpgroupLatency = perRoundOf("warpgroupChain", 1, warpgroup) - round;
    rates_.tensor8FlopsPerCycle = narrowMmaFlops * stepsPerRound / perRound("tensor8Rate", full_, 32);
  }

  /// For each round in which so many blocks move `copies` boxes of `rows` lines.
  double perRoundOfBoxes(const std::string& name, const char* kernel, uint32_t blocks, uint32_t rounds, uint32_t copies,
                         uint16_t rows) const {
    constexpr uint32_t lineBytes = 4 * wordsPerLine;
    const uint32_t lines = l2Words_ / wordsPerLine, boxBytes = rows * lineBytes;
    TensorMap map{.type = TensorMap::Type::u32, .lastDimension = 1, .swizzle = 3};
    map.strides = {lineBytes};
    map.extents = {wordsPerLine, lines};
    map.box = {wordsPerLine, rows};
    map.steps.fill(1);
    const Launch launch{.kernel = kernel,
                        .geometry = {{blocks}, {1}, boxBytes + 1024},
                        .arguments = {wordsOnGpu(l2Words_), Scalar::of(rounds), Scalar::of(copies),
                                      Scalar::of(uint32_t{rows}), Scalar::of(lines - 1), Scalar::of(boxBytes)},
                        .tensorMaps = {{0, Scalar::of(map)}}};
    return cycles(name, launch) / rounds;
  }

  void measureCopyEngine() {
    constexpr uint32_t copies = 32, rows = 128, manyCopies = 256;
    const double latency = rates_.bulkLoadLatency = perRoundOfBoxes("loadLine", "loadBoxes", 1, 256, 1, 1);
    rates_.bulkStoreLatency = perRoundOfBoxes("storeLine", "storeBoxes", 1, 256, 1, 1);
    rates_.bulkCopyCycles = (perRoundOfBoxes("loadLines", "loadBoxes", 1, 16, manyCopies, 1) - latency) / manyCopies;
    rates_.bulkLineCycles = (perRoundOfBoxes("loadBoxes", "loadBoxes", 1, 16, copies, rows) - latency) / copies / rows;
    // The blocks start in a few places of the tensor, so each box goes to many at once.
    const double together = perRoundOfBoxes("loadBoxesTogether", "loadBoxes", gpu_.multiprocessors, 4, copies, rows);
    rates_.l2SharedSectorsPerCycle =
        double{wordsPerLine} / wordsPerSector * rows * copies * gpu_.multiprocessors / (together - latency);
  }

  void measureClusters() {
    constexpr uint32_t rounds = 256, warps = usualThreads / lanesPerWarp;
    const auto barrier = [&](const char* name, uint32_t threads) {
      return cycles(name, {"clusterBarriers", {{2}, {threads}}, {Scalar::of(rounds)}}) / rounds;
    };
    const double small = barrier("clusterBarriers", lanesPerWarp);
    rates_.clusterBarrierCycles = std::max(0.25, (barrier("wideClusterBarriers", usualThreads) - small) / (warps - 1));
    rates_.clusterBarrierLatency = small - rates_.clusterBarrierCycles;
  }

  const counts::GpuModel& gpu_;
  const Stopwatch& stopwatch_;
  const Geometry full_, oneWarp_ = {{1}, {lanesPerWarp}};
  uint32_t l2Words_;  ///< A power of two that L2 holds with ease.
  counts::Rates rates_;
};

}  // namespace

counts::Rates measureRates(const counts::GpuModel& gpu, const Stopwatch& stopwatch) {
  return Calibration(gpu, stopwatch).run();
}

counts::GpuModel adaptedModel(counts::GpuModel nearest, const cuda::GpuInfo& gpu) {
  if (nearest.name == gpu.name && nearest.multiprocessors == gpu.multiprocessors) return nearest;
  const uint32_t clockMHz = std::max(1U, gpu.clockKhz / 1000);
  const double scale = static_cast<double>(gpu.multiprocessors) * clockMHz / nearest.multiprocessors / nearest.clockMHz;
  for (uint32_t* peak : {&nearest.fp32Gflops, &nearest.tensorGflops})
    *peak = static_cast<uint32_t>(std::ceil(*peak * scale));
  nearest.source = fmt::format(
      "Name, compute capability, SMs, clock and L2: the driver. The rest is from the model of the {}, with its peaks "
      "scaled.",
      nearest.name);
  nearest.name = gpu.name;
  nearest.computeCapability = gpu.architecture;
  nearest.multiprocessors = gpu.multiprocessors;
  nearest.clockMHz = clockMHz;
  nearest.l2Bytes = gpu.l2Bytes;
  return nearest;
}

}  // namespace wc::engine
