// The few operations that all of PTX is lowered to. isa/ writes them and exec/ runs them.
//
// One instruction may become several operations, with temporaries between them. There are no guards at this level:
// `@p instruction` is a branch around the instruction's operations.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "emulator/isa/scalar.hpp"
#include "emulator/ptx/module.hpp"

namespace wc::isa {

using ptx::none;
using ptx::Space;

/// Into LoweredFunction::registers; `none` where an operand is optional and absent.
using Register = uint32_t;

/// How a lane's value is stored: types of 8 to 32 bits take 32. An operation's registers have exactly the width of its
/// meaning's types, so lowering converts where PTX allows a wider register.
enum class Width : uint8_t { predicate, bits32, bits64 };

/// Special registers that keep their value for a workgroup's whole life. All are 32 bits wide.
enum class Special : uint8_t {
  // clang-format off
  tidX, tidY, tidZ, laneId, warpId,
  ntidX, ntidY, ntidZ, ctaidX, ctaidY, ctaidZ, nctaidX, nctaidY, nctaidZ,
  smId, smCount, dynamicSharedBytes, totalSharedBytes, environment1, environment2,
  clusterX, clusterY, clusterZ, isExplicitCluster
  // clang-format on
};

constexpr bool differsByWorkgroup(Special special) {
  return (special >= Special::ctaidX && special <= Special::ctaidZ) || special == Special::smId;
}

struct RegisterInfo {
  /// Only a `variable` is written as threads run. Addresses are within the variable's own space.
  enum class Origin : uint8_t {
    variable,
    constant,         ///< `value` is its bits.
    special,          ///< `value` is a Special.
    moduleAddress,    ///< Of Module::variables[value].
    localAddress,     ///< Of LoweredFunction::locals[value].
    kernelParameter,  ///< The address, in Space::param, of the kernel's parameter number `value`.
    functionAddress,  ///< Of Module::functions[value].
    invariant,        ///< Computed before the threads run. See passes/redundancy.hpp.
  };

  Width width = Width::bits32;
  Origin origin = Origin::variable;
  uint64_t value = 0;
};

/// A generic address is a global one, or lies in a window of 2^32 bytes that starts here. No host pointer does.
constexpr uint64_t windowOf(Space space) {
  return space == Space::global || space == Space::generic ? 0 : (uint64_t{0x10000} + uint8_t(space)) << 32;
}

/// In a cluster, these upper bits of a shared address hold 1 + the rank of the block that it lies in, or 0 for the
/// thread's own.
inline constexpr uint32_t peerShift = 27, ownBlockMask = (1U << peerShift) - 1;

/// `result = function(sources..., mode)` in every active lane. The result may be one of the sources.
struct Compute {
  Scalar function = nullptr;
  Register result = none;
  std::array<Register, maxSources> sources = {none, none, none, none};
  Mode mode{};
};

/// A warning if `divisor` is zero, within its low `bits`, in an active lane.
struct WatchDivisor {
  Register divisor = none;
  uint8_t bits = 32;
};

/// Values that change while a thread runs. The clock is 64 bits wide and counts work done, not time.
/// `clusterHasMet` is a predicate: the cluster's barrier has completed since the thread arrived.
struct Query {
  enum class What : uint8_t { activeMask, clock, clusterHasMet } what{};
  Register result = none;
};

enum class Order : uint8_t { weak, isVolatile, relaxed, acquire, release, acquireRelease, sequential };
enum class Scope : uint8_t { workgroup, gpu, system, cluster };

struct Address {
  Space space = Space::generic;  ///< `param` means a kernel's parameters. Those of calls are `local`.
  Register base = none;          ///< 32 or 64 bits wide.
  int64_t offset = 0;

  /// What the address is known to point into, where that is narrower than a region. See passes/provenance.hpp.
  uint32_t dynamicArray = none;  ///< Into Module::variables.
  uint32_t local = none;         ///< Into LoweredFunction::locals, with the part of it that is one array of the source.
  uint32_t arrayOffset = 0, arrayBytes = 0;
};

/// How a load or store uses the caches (manual, 9.7.9.1). It changes no value. `readOnly` is ld.global.nc.
enum class CacheOperator : uint8_t { all, globalLevel, streaming, lastUse, uncached, readOnly };

/// A load or store of 1 to 4 neighbouring elements, aligned to their total size. Elements of 8 bytes use 64-bit
/// registers, the others 32-bit ones; loads extend with zeros.
struct Transfer {
  bool isStore = false;
  Address address;
  uint8_t elementBytes = 4;
  uint8_t elements = 1;
  std::array<Register, 4> values = {none, none, none, none};
  Order order = Order::weak;
  Scope scope = Scope::system;
  bool passesArgument = false;  ///< ld.param or st.param of a call: a GPU uses registers, so no observer sees it.
  CacheOperator cache = CacheOperator::all;
  bool testsMbarrier = false;
};

/// `arrive` is any update of an mbarrier: `b` arrivals, and `c` more bytes to wait for, or fewer if it is negative.
enum class AtomicKind : uint8_t { arithmetic, bitwise, extreme, exchange, compareAndSwap, arrive };

/// `result = *address; *address = update(result, b, c)`, lane by lane.
struct Atomic {
  AtomicKind kind = AtomicKind::arithmetic;
  Address address;
  uint8_t bytes = 4;
  Scalar update = nullptr;
  Scalar globalUpdate = nullptr;  ///< Replaces `update` in global memory, if set.
  Register result = none, b = none, c = none;
  Order order = Order::relaxed;
  Scope scope = Scope::gpu;
  uint8_t vectorBytes = 0;  ///< If it is the first element of a vector, whose size the address must be a multiple of.
  /// One of 16 bytes has no `update`, and these for its upper halves.
  Register upperResult = none, upperB = none, upperC = none;
};

/// cp.async: writes `bytes` to shared memory, the first `sourceBytes` (all, if absent) from global and then zeros.
struct AsyncCopy {
  Address to, from;
  uint8_t bytes = 16;
  Register sourceBytes = none;
};

/// cp.async.bulk and its kin: each active thread copies a range of bytes, or a box of a tensor.
struct BulkCopy {
  enum class Form : uint8_t { range, tile, im2col } form{};
  enum class Reduction : uint8_t { copy, add, min, max, inc, dec, bitAnd, bitOr, bitXor } reduction{};
  ptx::Type type = ptx::Type::b32;  ///< Of a range's reduction. A tensor has its own.
  Address to, from;                 ///< For a tensor, the global one is the generic address of its map.
  Address mbarrier;                 ///< Without a base if a bulk group tracks the copy.
  Register bytes = none;
  Register blocks = none;  ///< Of a multicast: a bit for each rank.
  std::vector<Register> coordinates, offsets;

  bool storesTensor() const { return form != Form::range && mbarrier.base == none; }
};

/// wgmma: `results = a b + sums` in each active warp, which has 16 of the 64 rows. warpgroup_product.hpp has the rest.
struct WarpgroupProduct {
  Mode form{};
  std::vector<Register> a;  ///< Empty if A lies in shared memory.
  Register aDescriptor = none, bDescriptor = none;
  Register accumulates = none;
  std::vector<Register> sums, results;  ///< The same registers.
};

/// Orders memory accesses, and does nothing else. `asyncSignal` ties the thread's copies to the arrival that follows
/// it. `clusterWait` follows a loop that waits for the cluster's barrier.
struct Fence {
  enum class Kind : uint8_t {
    // clang-format off
    memory, asyncCommit, asyncWait, asyncSignal,
    proxy, bulkCommit, bulkWait, productCommit, productWait, clusterArrive, clusterWait
    // clang-format on
  } kind{};
  Order order = Order::sequential;
  Scope scope = Scope::gpu;
  uint32_t pendingGroups = 0;  ///< How many of the newest groups a wait leaves unfinished.
};

/// The lanes of one warp that meet in a Collective. Each operand is a row of 32 words; a predicate is 0 or 1.
/// Only the members' entries are read or kept, and no result shares its row with a source.
struct WarpOperands {
  uint32_t members = 0;  ///< The lanes that are named in the mask and have not exited.
  std::span<const uint32_t* const> sources;
  std::span<uint32_t* const> results;
  Mode mode{};
};

/// Waits for the lanes in `memberMask`, then lets them exchange values. Operands are 32-bit registers or predicates.
struct Collective {
  void (*function)(const WarpOperands&) = nullptr;  ///< Null for bar.warp.sync, the only one that orders memory.
  Register memberMask = none;
  std::vector<Register> sources, results;
  Mode mode{};
  bool isShuffle = false;  ///< Each lane gets one lane's first source.
};

struct Barrier {
  /// At `warpgroup` four warps meet, as they do to wait for a wgmma. Its numbers follow the 16 that kernels can name.
  enum class Kind : uint8_t { sync, arrive, countTrue, all, any, warpgroup } kind{};
  static constexpr uint32_t named = 16, warpgroupThreads = 128;

  bool aligned = true;  ///< bar.*, or barrier.*.aligned: the whole workgroup must meet at this one instruction.
  Register id = none, threads = none;
  Register predicate = none, result = none;  ///< For the three reductions.
};

struct Label {
  uint32_t id = 0;  ///< Below LoweredFunction::labelCount.
};

struct Branch {
  uint32_t label = 0;
  Register condition = none;
  bool negated = false;
  bool counted = false;  ///< True for the PTX's own `bra`; false for one that lowering made up.
};

/// Copies `arguments` to the callee's parameters, and on return its results to `results`. Both index `locals`.
struct Call {
  uint32_t function = none;  ///< Into Module::functions, or `none` to call through `target`.
  Register target = none;
  std::vector<uint32_t> arguments, results;
};

/// Ends a function. Returning from a kernel is an exit.
struct Leave {
  enum class How : uint8_t { ret, exit, trap } how{};
};

struct Operation {
  std::variant<Compute, WatchDivisor, Query, Transfer, Atomic, AsyncCopy, Fence, Collective, Barrier, Label, Branch,
               Call, Leave, BulkCopy, WarpgroupProduct>
      action;
  /// Into ptx::Function::instructions. What is never counted has another value: the implied return is one past the last
  /// instruction, and the operations at a function's entry and the jumps of brx.idx have `none`.
  uint32_t instruction = 0;
};

/// What sort of instruction it is, and its arithmetic, for those who count.
struct Work {
  uint8_t fma = 0;             ///< Per thread: 2 for a packed pair.
  uint8_t flops = 0;           ///< Per thread.
  uint32_t tensorFlops = 0;    ///< Per warp. Not 0 exactly for a matrix operation.
  bool inexact = false;        ///< A GPU may give other bits: .approx, tensor-core sums, float atomics.
  bool movesFragment = false;  ///< wmma.load or wmma.store, whose layout the programmer cannot choose.
};

/// Per-thread memory of one call: .local arrays, and the .param variables that carry arguments and results.
struct Local {
  std::string name;
  uint64_t bytes = 0;
  uint32_t alignment = 1;
  bool isParameter = false;  ///< It carries an argument or a result.
};

struct LoweredFunction {
  std::vector<RegisterInfo> registers;
  std::vector<Local> locals;
  std::vector<uint32_t> parameters, results;  ///< Into `locals`. Empty for a kernel.
  /// In the order of the text, and ending in a Leave. An instruction counts as issued where its first operation runs,
  /// and as executed where its last one other than a Label does. One with no effect may have no operation.
  std::vector<Operation> operations;
  uint32_t labelCount = 0;
  std::vector<Work> work;  ///< One for each instruction.
};

struct LoweringOptions {
  bool roundFmaTwice = false;  ///< Run fma.rn.f32 as a rounded product and a rounded sum.
  bool fuse = false;           ///< Contract multiplies and adds, as ptxas does. See contraction.hpp.
};

/// Throws InputError, with a caret, at an instruction that is malformed or that we do not support.
LoweredFunction lower(const ptx::Module& module, const ptx::Function& function, const LoweringOptions& options);

/// The functions whose address is taken anywhere in the module, and so may be called through a pointer.
std::vector<uint32_t> functionsWithAddressTaken(const ptx::Module& module);

}  // namespace wc::isa
