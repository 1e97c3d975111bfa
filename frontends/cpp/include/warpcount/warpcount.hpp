// warpcount as a library: load CUDA kernels, emulate or measure a launch, and read what it did.
//
// Every name here is public and stays, but for those in `detail`. Any number of host threads may call at once, on one
// Module too, as long as no two launches have an output in common. It needs C++20.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <warpcount/detail/view.hpp>

#pragma GCC visibility push(default)
namespace warpcount {

/// The base of the three below. `what()` names the cause. A faulty kernel throws nothing: it gets a Finding.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A file, a name, an argument or a launch is wrong, or the kernel uses PTX that the emulator lacks.
class InputError : public Error {
 public:
  using Error::Error;
};

/// Something needed is absent, such as nvcc or a GPU. The message says how to get it.
class MissingError : public Error {
 public:
  using Error::Error;
};

/// A real GPU failed to run the launch.
class GpuError : public Error {
 public:
  using Error::Error;
};

/// One argument of a kernel: a number, nullptr, a Device::Buffer, or what input, output, inOut or byValue returns.
class Argument {
 public:
  /// A number, bool or enum. It takes the type of its parameter, and the launch throws if it does not fit.
  template <class T>
  Argument(T number) requires(std::is_arithmetic_v<T> || std::is_enum_v<T>)
      : Argument(detail::Use::number, detail::viewOfElements(&number, 1)) {}
  /// A null pointer.
  Argument(std::nullptr_t);

 private:
  friend detail::Access;
  Argument(detail::Use use, const detail::View& view);
  explicit Argument(std::shared_ptr<const detail::ArgumentData> data) : data_(std::move(data)) {}
  std::shared_ptr<const detail::ArgumentData> data_;
};

/// How the kernel expects a matrix to lie in memory. How the caller stores it makes no difference.
enum class Order {
  rowMajor,     ///< Element (i, j) is at i * columns + j.
  columnMajor,  ///< Element (i, j) is at j * rows + i.
};

/// A buffer that the kernel reads. `data` is a span, vector or array, or an Eigen matrix or expression, and is copied
/// at once. Its numbers must be of the type that the parameter points to; other elements pass as their bytes.
template <class Data>
Argument input(const Data& data, Order order = Order::rowMajor) {
  return detail::pass<Argument>(detail::Use::input, detail::evaluated(data), order == Order::columnMajor);
}

/// A buffer that the kernel writes. It starts as zeros that are a finding to read, and replaces all of `data` when the
/// kernel has run to its end. `data` may also be a block of a matrix, and must stay in place until then.
template <detail::Writable Data>
Argument output(Data&& data, Order order = Order::rowMajor) {
  return detail::pass<Argument>(detail::Use::output, data, order == Order::columnMajor);
}

/// As output, but the buffer starts with what `data` holds at each launch.
template <detail::Writable Data>
Argument inOut(Data&& data, Order order = Order::rowMajor) {
  return detail::pass<Argument>(detail::Use::inOut, data, order == Order::columnMajor);
}

/// A structure that the kernel takes by value, as its bytes. A pointer inside it means nothing to the kernel.
template <class T>
Argument byValue(const T& value) {
  return detail::Access::make<Argument>(detail::Use::bytes, detail::viewOfElements(&value, 1));
}

/// The extents of a grid or a block, from one to three integers of any type: `256`, `{n / 16, n / 16}`.
struct Dim3 {
  template <std::integral X = int, std::integral Y = int, std::integral Z = int>
  constexpr Dim3(X alongX = 1, Y alongY = 1, Z alongZ = 1)
      : x(static_cast<int64_t>(alongX)), y(static_cast<int64_t>(alongY)), z(static_cast<int64_t>(alongZ)) {}
  bool operator==(const Dim3&) const = default;

  int64_t x, y, z;  ///< As in CUDA.
};

/// What `kernel<<<grid, block, sharedBytes>>>(arguments...)` says. It may be launched any number of times.
struct Launch {
  std::string kernel{};               ///< "scale", "ns::tiled<16>" or a mangled name. Empty for a module's only kernel.
  Dim3 grid{};                        ///< In blocks.
  Dim3 block{};                       ///< In threads.
  size_t sharedBytes = 0;             ///< Dynamic shared memory for each block.
  std::vector<Argument> arguments{};  ///< One for each parameter. Messages call the buffers arg1, arg2 and so on.
  /// __constant__ and __device__ variables to set or read, by name. The others start as the source has them.
  std::map<std::string, Argument> variables{};
};

/// What a launch did. Loads and stores are elements per active thread, so a float4 is four. A request is one
/// instruction of a warp that has an active lane.
struct Counts {
  uint64_t globalLoads = 0;            ///< Elements read from global memory.
  uint64_t globalStores = 0;           ///< Elements written to it.
  uint64_t sharedLoads = 0;            ///< Elements read from shared memory.
  uint64_t sharedStores = 0;           ///< Elements written to it.
  uint64_t constantLoads = 0;          ///< Elements read from constant memory.
  uint64_t localLoads = 0;             ///< Elements read from local memory.
  uint64_t localStores = 0;            ///< Elements written to it.
  uint64_t globalBytes = 0;            ///< Bytes that global loads and stores ask for.
  uint64_t sharedBytes = 0;            ///< Bytes that shared loads and stores ask for.
  uint64_t barriers = 0;               ///< Barriers, once for each block that passes one.
  uint64_t barrierArrivals = 0;        ///< Barriers, once for each thread.
  uint64_t workgroups = 0;             ///< Blocks that ran.
  uint64_t atomics = 0;                ///< Atomic operations, per thread.
  uint64_t fma = 0;                    ///< Floating-point multiply-adds, per thread.
  uint64_t flops = 0;                  ///< Twice fma, plus adds, multiplies and the flops of tensor cores.
  uint64_t mma = 0;                    ///< Matrix operations, per warp.
  uint64_t globalLoadRequests = 0;     ///< Requests that read global memory.
  uint64_t globalStoreRequests = 0;    ///< Requests that write it.
  uint64_t sharedLoadRequests = 0;     ///< Requests that read shared memory.
  uint64_t sharedStoreRequests = 0;    ///< Requests that write it.
  uint64_t globalLoadSectors = 0;      ///< 32-byte sectors that global load requests touch.
  uint64_t globalStoreSectors = 0;     ///< Likewise for stores.
  uint64_t sharedLoadWavefronts = 0;   ///< Passes through the banks that shared load requests take.
  uint64_t sharedStoreWavefronts = 0;  ///< Likewise for stores.
  uint64_t bankConflicts = 0;          ///< Wavefronts beyond the fewest possible.
  uint64_t warpInstructions = 0;       ///< PTX instructions, per warp.
  uint64_t threadInstructions = 0;     ///< PTX instructions, per thread.
  uint64_t branches = 0;               ///< Branches, per warp.
  uint64_t divergentBranches = 0;      ///< Those at which the lanes of a warp part.

  bool operator==(const Counts&) const = default;
};

/// Something wrong with a kernel.
struct Finding {
  /// A place where it happened.
  struct Site {
    std::string file;   ///< The source file, or the PTX if that has no line information.
    uint32_t line = 0;  ///< From 1.
    Dim3 block;         ///< blockIdx.
    Dim3 thread;        ///< threadIdx.
  };

  std::string kind;         ///< As in the program's JSON: "out-of-bounds", "shared-race", "uninitialized"...
  bool isError = true;      ///< False for a warning.
  std::string message;      ///< For people. Its wording may change.
  std::vector<Site> sites;  ///< One for a fault, both parties for a race.
};

/// What one line of the source did.
struct LineCounts {
  std::string file;   ///< The source file, or the PTX if that has no line information.
  uint32_t line = 0;  ///< From 1.
  Counts counts;      ///< `workgroups` belongs to no line.
};

/// A line that is slower than it need be.
struct LineAdvice {
  std::string kind;  ///< As in the program's JSON: "uncoalesced", "bank-conflict", "divergence"...
  std::string file;
  uint32_t line = 0;
  std::string cause, cure;  ///< For people. Their wording may change.
};

/// How many of the launch's blocks one SM of the GPU model holds at once.
struct SmOccupancy {
  std::optional<uint32_t> registers;  ///< For each thread. Only ptxas knows; without it the rest are upper bounds.
  uint32_t spilledBytes = 0;          ///< Of registers that each thread stores to local memory.
  uint64_t sharedBytes = 0;           ///< For each block, static and dynamic.
  uint32_t blocksPerSm = 0, warpsPerSm = 0;
  double fraction = 0;    ///< Of the warps that an SM can hold.
  std::string limitedBy;  ///< As in the program's JSON: "warps", "registers", "sharedMemory"...
};

/// What a model says that a launch would cost on the GPU. Unlike Counts, none of it is exact.
struct Prediction {
  double microseconds = 0;   ///< With warm caches, as Module::measure times it.
  double low = 0, high = 0;  ///< The range that it is likely to lie in.
  std::string limitedBy;     ///< As in the program's JSON: "dram", "loadPath", "latency"...
  std::string gpu;           ///< The model's name.
  bool calibrated = false;   ///< Whether the model's rates were measured on such a GPU.
  /// Traffic through the caches, from cold ones, under the keys of the JSON's `memory`: "dramReadBytes"...
  std::map<std::string, uint64_t> memory;
};

/// What came of an emulated launch. The outputs are in the caller's own buffers.
struct Result {
  Counts counts;                    ///< Of the whole launch, or as far as it got before an error stopped it.
  std::vector<Finding> findings;    ///< Errors first. Repeats are folded.
  std::string printed;              ///< What the kernel's printf wrote.
  std::vector<LineCounts> lines{};  ///< Those that ran, in order of file and line.
  std::vector<LineAdvice> advice{};
  SmOccupancy occupancy{};
  /// The counts of the normal build, in which ptxas merges loads and fuses multiplies. Empty if the kernel was stopped,
  /// or without EmulateOptions::predict.
  std::optional<Counts> optimized{};
  std::optional<Prediction> prediction{};  ///< Likewise.

  /// The counts of a line, in a file that may be named by the end of its path. Throws InputError if none of it ran.
  Counts at(const std::string& file, uint32_t line) const;

  /// Whether no finding is an error. `REQUIRE(result)` therefore fails for a faulty kernel, and shows why.
  explicit operator bool() const;
  /// The same for GoogleTest's `ASSERT_TRUE(result)`.
  template <detail::Assertion Assertion>
  operator Assertion() const {
    return Assertion(static_cast<bool>(*this)) << *this;
  }
};

/// Writes each count that is not 0, by name.
std::ostream& operator<<(std::ostream& out, const Counts& counts);
/// Writes a finding as compilers write errors.
std::ostream& operator<<(std::ostream& out, const Finding& finding);
/// Writes advice likewise.
std::ostream& operator<<(std::ostream& out, const LineAdvice& advice);
/// Writes the findings, one to a line.
std::ostream& operator<<(std::ostream& out, const Result& result);

/// What a real GPU said of a launch.
struct Measurement {
  std::string gpu;      ///< Its name.
  std::string driver;   ///< The driver's version.
  double medianMs = 0;  ///< The time of one launch with warm caches: the median of several batches.
  double minMs = 0;     ///< The fastest batch.
  double maxMs = 0;     ///< The slowest.
  /// Hardware counters under the names of Counts, of a `ptxas -O0` build, which keeps loads and stores as they are.
  std::map<std::string, uint64_t> counters;
  std::map<std::string, uint64_t> countersOptimized;  ///< Of the normal build, which is the one that is timed.
  std::string countersMissing;                        ///< If there are no counters: why, and how to get them.
};

/// What nvcc is given for a .cu file, beside -lineinfo and, unless `flags` names an architecture, compute_80.
struct CompileOptions {
  std::vector<std::string> includeDirectories{};  ///< For -I.
  std::vector<std::string> definitions{};         ///< For -D: "NAME" or "NAME=VALUE".
  std::vector<std::string> flags{};               ///< Anything else, one argument each.
};

/// The order of a block's warps between barriers. A correct kernel's outputs do not depend on it.
enum class WarpSchedule {
  lockstep,  ///< All together.
  forward,   ///< One at a time, lowest first.
  reverse,   ///< One at a time, highest first.
  random,    ///< One at a time, in an order drawn from `scheduleSeed`.
  stale,     ///< Together, but a store to shared memory lands only at the next barrier.
};

/// How to emulate.
struct EmulateOptions {
  uint32_t threads = 0;                    ///< CPU workers, or 0 for every core. Counts do not depend on it.
  bool checks = true;                      ///< Whether to look for races and unwritten reads. Bounds are always held.
  std::optional<double> timeoutSeconds{};  ///< After so long the kernel stops, with a "timeout" finding.
  std::string gpu = "h100";  ///< The model for limits, occupancy and time: a built-in name, or a JSON file.
  WarpSchedule schedule = WarpSchedule::lockstep;
  uint64_t scheduleSeed = 0;
  bool predict = true;  ///< Whether to work out Result::optimized and Result::prediction.
};

/// The kernels of one file. It never changes, and copies are cheap.
class Module {
 public:
  /// Reads a .ptx file, or compiles a .cu file with nvcc. Throws InputError, or MissingError without nvcc.
  explicit Module(const std::string& path, const CompileOptions& options = {});

  /// Runs the launch on the CPU, with fresh memory. Throws InputError.
  Result emulate(const Launch& launch, const EmulateOptions& options = {}) const;

  /// Runs it on the first GPU that CUDA_VISIBLE_DEVICES leaves, and times it. Outputs are those of one launch. Calls
  /// from several threads take turns. Throws InputError, GpuError, or MissingError without a GPU.
  Measurement measure(const Launch& launch) const;

 private:
  friend class Device;
  std::shared_ptr<const detail::Loaded> loaded_;
};

/// An emulated GPU whose buffers, and whose modules' variables, last from launch to launch. So does what it knows of
/// them: reading what no earlier launch wrote is a finding. Copies are the same device, and calls on it take turns.
class Device {
 public:
  /// Memory on a device, which a launch there takes as an argument, more than once if need be. Copies are the same
  /// memory, which is freed with the last of them.
  class Buffer {
   public:
    operator Argument() const;

    /// Copies all of it to `data`, which must have as many elements of the same type. Throws InputError.
    template <detail::Writable Data>
    void read(Data&& data, Order order = Order::rowMajor) const {
      copy(output(std::forward<Data>(data), order));
    }
    /// The other way.
    template <class Data>
    void write(const Data& data, Order order = Order::rowMajor) const {
      copy(input(data, order));
    }

   private:
    friend Device;
    explicit Buffer(std::shared_ptr<const detail::Allocation> allocation) : allocation_(std::move(allocation)) {}
    void copy(const Argument& data) const;
    std::shared_ptr<const detail::Allocation> allocation_;
  };

  Device();

  /// A buffer that nothing has written. Messages call it `name`, or else buffer1, buffer2 and so on.
  template <class T>
  Buffer allocate(size_t count, const std::string& name = {}) {
    return allocate(detail::viewOfElements(static_cast<const T*>(nullptr), count), name);
  }
  /// A buffer with a copy of what `input` would take.
  template <class Data>
  Buffer upload(const Data& data, const std::string& name = {}, Order order = Order::rowMajor) {
    return place(input(data, order), name);
  }

  /// As Module::emulate. A kernel that is stopped leaves in the buffers what it had written.
  Result emulate(const Module& module, const Launch& launch, const EmulateOptions& options = {});

 private:
  Buffer allocate(const detail::View& shape, const std::string& name);
  Buffer place(const Argument& data, const std::string& name);
  std::shared_ptr<detail::DeviceState> state_;
};

/// What a kind of kernel must count, worked out on paper. Each member is to equal its namesake in Counts.
struct ClosedForm {
  uint64_t globalLoads = 0, globalStores = 0, sharedLoads = 0, sharedStores = 0, barriers = 0, fma = 0;
};

/// A product of n x n matrices in which a thread makes one element, and reads each operand from global memory.
ClosedForm naiveProduct(uint64_t n);

/// The same through shared tiles of `tile` x `tile`, padded with zeros, with two barriers a phase. Exact for any n.
ClosedForm tiledProduct(uint64_t n, uint64_t tile);

/// Volkov and Demmel's n^3 (1/rows + 1/columns): the global loads of any product that is made in blocks of
/// `rows` x `columns`. A ragged block counts as a whole one.
uint64_t blockedProductLoads(uint64_t n, uint64_t rows, uint64_t columns);

}  // namespace warpcount
#pragma GCC visibility pop
