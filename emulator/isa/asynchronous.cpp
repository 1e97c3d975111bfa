// cp.async and mbarrier. An mbarrier is an ordinary word of shared memory: arriving is a release atomic on it and
// testing it an acquire load, so the scheduler needs no rule of its own for it.
#include "emulator/isa/compare.hpp"
#include "emulator/isa/convert.hpp"
#include "emulator/isa/decoder.hpp"
#include "emulator/isa/integer.hpp"
#include "emulator/isa/logic.hpp"
#include "emulator/isa/mbarrier.hpp"
#include "emulator/isa/table.hpp"

namespace wc::isa {
namespace {

/// The fourth operand, if there is one beside the cache policy, is a byte count or a predicate that means "none".
Register asyncSourceBytes(Decoder& d, uint64_t bytes) {
  if (d.operandCount() < (d.has("L2::cache_hint") ? 5U : 4U)) return none;
  const Operand& operand = d[3];
  if (operand.kind == Operand::Kind::integer) return d.constant(Type::u32, d.literal(operand, bytes));
  const bool isPredicate =
      operand.kind == Operand::Kind::reg && d.builder().info(operand.index).width == Width::predicate;
  if (!isPredicate) return d.source(operand, Type::u32);
  return d.evaluate(meaning<select<uint32_t>>,
                    {d.constant(Type::u32, 0), d.constant(Type::u32, bytes), d.source(operand, Type::pred)});
}

void lowerAsyncCopy(Decoder& d) {
  const uint64_t bytes = d.literal(d[2], 16);
  if (d.has("cg") && bytes != 16) d.refuse(d[2], "a .cg copy moves 16 bytes");
  if (bytes != 4 && bytes != 8 && bytes != 16) d.refuse(d[2], "a copy moves 4, 8 or 16 bytes");
  d.emit(AsyncCopy{d.address(d[0], Space::shared), d.address(d[1], Space::global), uint8_t(bytes),
                   asyncSourceBytes(d, bytes)});
}

void lowerAsyncCommit(Decoder& d) { d.emit(Fence{Fence::Kind::asyncCommit}); }

void lowerAsyncWait(Decoder& d) {
  d.emit(Fence{.kind = Fence::Kind::asyncWait, .pendingGroups = uint32_t(d.literal(d[0], INT32_MAX))});
}

void lowerAsyncWaitAll(Decoder& d) {
  d.emit(Fence{Fence::Kind::asyncCommit});
  d.emit(Fence{Fence::Kind::asyncWait});
}

uint64_t barrierExpecting(uint32_t count) { return Mbarrier{count, count}.bits(); }

uint32_t parityOfPhase(uint64_t bits) { return Mbarrier::of(bits).parity; }

bool phaseIsOver(uint64_t bits, uint32_t parity) { return parityOfPhase(bits) != (parity & 1); }

uint32_t pendingArrivals(uint64_t bits) { return Mbarrier::of(bits).pending; }

void storeBarrier(Decoder& d, Register bits, Order order = Order::weak) {
  d.emit(Transfer{true, d.address(d[0], d.space()), 8, 1, {bits, none, none, none}, order, Scope::workgroup});
}

void lowerBarrierInit(Decoder& d) {
  storeBarrier(d, d.evaluate(meaning<barrierExpecting>, {d.source(d[1], Type::u32)}));
}

/// Strong, because cuda::pipeline does it with nothing to order the other threads' last tests before it.
void lowerBarrierInvalidate(Decoder& d) { storeBarrier(d, d.constant(Type::b64, 0), Order::relaxed); }

Register wideSource(Decoder& d, const Operand& operand) {
  return d.evaluate(meaning<convert<uint64_t, uint32_t>>, {d.source(operand, Type::u32)});
}

/// The state that an arrival returns is the barrier before it.
void lowerBarrierArrive(Decoder& d) {
  Atomic arrival = arrivalAt(d, d[1]);
  if (d.has("arrive_drop")) arrival.update = scalar<arriveOn<true>>;
  if (d.operandCount() == 3) (d.has("expect_tx") ? arrival.c : arrival.b) = wideSource(d, d[2]);
  if (d[0].kind != Operand::Kind::sink) arrival.result = d.result(d[0], Type::b64);
  arrival.order = d.order(Order::release);
  d.emit(arrival);
}

void lowerTransactions(Decoder& d) {
  Atomic update = arrivalAt(d, d[0]);
  update.b = d.constant(Type::u64, 0);
  update.c = wideSource(d, d[1]);
  if (d.has("complete_tx")) update.c = d.evaluate(meaning<subtract<uint64_t>>, {update.b, update.c});
  update.order = Order::relaxed;
  d.emit(update);
}

/// The arrival is due when the thread's copies have landed, which is at once. Without .noinc it cancels an increment
/// and only releases those copies to whoever waits.
void lowerAsyncArrive(Decoder& d) {
  Atomic arrival = arrivalAt(d, d[0]);
  if (!d.has("noinc")) arrival.update = scalar<copy<uint64_t>>;
  d.emit(Fence{Fence::Kind::asyncSignal});
  d.emit(arrival);
}

/// try_wait may give up at any time, so it is a test too.
void lowerBarrierTest(Decoder& d) {
  const Address address = d.address(d[1], d.space());
  const Register parity =
      d.has("parity") ? d.source(d[2], Type::u32) : d.evaluate(meaning<parityOfPhase>, {d.source(d[2], Type::b64)});
  const Register bits = d.temporary(Type::b64);
  Transfer test{false, address, 8, 1, {bits, none, none, none}, d.order(Order::acquire), Scope::workgroup};
  test.testsMbarrier = true;
  d.emit(test);
  d.compute(meaning<phaseIsOver>, d.result(d[0], Type::pred), {bits, parity});
}

constexpr ModifierSet asynchronousSets[] = {
    {"ss", "shared|shared::cta"},
    {"anywhere", "shared|shared::cta|shared::cluster"},
    {"near", "cta|cluster"},
    {"prefetch", "L2::64B|L2::128B|L2::256B"},
};

constexpr Row asynchronousRows[] = {
    {"cp.async.ca|cg.ss.global{.prefetch} [to], [from], size{, sourceSize}", lowerAsyncCopy},
    {"cp.async.ca|cg.ss.global.L2::cache_hint{.prefetch} [to], [from], size{, sourceSize}, policy", lowerAsyncCopy},
    {"cp.async.commit_group", lowerAsyncCommit},
    {"cp.async.wait_group n", lowerAsyncWait},
    {"cp.async.wait_all", lowerAsyncWaitAll},
    {"cp.async.mbarrier.arrive{.noinc}{.ss}.b64 [a]", lowerAsyncArrive},
    {"mbarrier.init{.ss}.b64 [a], count", lowerBarrierInit},
    {"mbarrier.inval{.ss}.b64 [a]", lowerBarrierInvalidate},
    {"mbarrier.arrive|arrive_drop{.release|relaxed}{.near}{.anywhere}.b64 state, [a]{, count}", lowerBarrierArrive},
    {"mbarrier.arrive|arrive_drop.expect_tx{.release|relaxed}{.near}{.anywhere}.b64 state, [a], bytes",
     lowerBarrierArrive},
    {"mbarrier.expect_tx|complete_tx{.relaxed}{.near}{.anywhere}.b64 [a], bytes", lowerTransactions},
    {"mbarrier.arrive|arrive_drop.noComplete{.release}{.cta}{.ss}.b64 state, [a], count", lowerBarrierArrive},
    {"mbarrier.test_wait{.parity}{.acquire|relaxed}{.near}{.ss}.b64 p, [a], state", lowerBarrierTest},
    {"mbarrier.try_wait{.parity}{.acquire|relaxed}{.near}{.ss}.b64 p, [a], state{, nanoseconds}", lowerBarrierTest},
    {"mbarrier.pending_count.b64 count, state", byType<pendingArrivals>},
};

}  // namespace

Atomic arrivalAt(Decoder& d, const Operand& address) {
  return {.kind = AtomicKind::arrive,
          .address = d.address(address, d.space()),
          .bytes = 8,
          .update = scalar<arriveOn<false>>,
          .b = d.constant(Type::u64, 1),  // An atomic's operands are as wide as its word.
          .c = d.constant(Type::u64, 0),
          .order = Order::release,
          .scope = Scope::workgroup};
}

const Family asynchronousFamily = {"Asynchronous copies and mbarrier", asynchronousRows, asynchronousSets};

}  // namespace wc::isa
