// What each operation does, apart from the values that it computes: the registers and memory that it touches, and what
// it orders. Passes, the executor and analyses ask here, and none works it out by itself.
//
// Both functions name every kind of operation and have no default, so a new kind does not compile until it is listed.
#pragma once

#include <optional>

#include "base/overloaded.hpp"
#include "emulator/isa/operation.hpp"

namespace wc::isa {

struct Effects {
  std::optional<Address> reads, writes;  ///< An atomic does both.
  Order order = Order::weak;             ///< Of the access, or of a fence.
  Scope scope = Scope::system;
  bool observes = false;      ///< The thread gets what it read, and may act on it.
  bool fences = false;        ///< It orders the thread's other accesses.
  bool synchronizes = false;  ///< No access may move across it.
  bool endsBlock = false;     ///< It can split a strand or make it wait.

  bool mayRead(Space space) const { return reads && (reads->space == space || reads->space == Space::generic); }
  bool mayWrite(Space space) const { return writes && (writes->space == space || writes->space == Space::generic); }
};

Effects effectsOf(const Operation& operation);

/// Calls `onRead` for each source and then `onWrite` for each result. They may assign to it unless `operation` is
/// const.
template <class AnyOperation, class OnRead, class OnWrite>
void forEachOperand(AnyOperation& operation, OnRead&& onRead, OnWrite&& onWrite) {
  const auto read = [&](auto&... registers) { ((registers != none ? onRead(registers) : void()), ...); };
  const auto write = [&](Register& result) { result != none ? onWrite(result) : void(); };
  std::visit(Overloaded{[&](Compute& compute) {
                          for (Register& source : compute.sources) read(source);
                          write(compute.result);
                        },
                        [&](WatchDivisor& watch) { read(watch.divisor); }, [&](Query& query) { write(query.result); },
                        [&](Transfer& transfer) {
                          read(transfer.address.base);
                          for (Register& value : transfer.values) transfer.isStore ? read(value) : write(value);
                        },
                        [&](Atomic& atomic) {
                          read(atomic.address.base, atomic.b, atomic.c, atomic.upperB, atomic.upperC);
                          write(atomic.result);
                          write(atomic.upperResult);
                        },
                        [&](AsyncCopy& copy) { read(copy.to.base, copy.from.base, copy.sourceBytes); },
                        [&](BulkCopy& copy) {
                          read(copy.to.base, copy.from.base, copy.mbarrier.base, copy.bytes, copy.blocks);
                          for (Register& coordinate : copy.coordinates) read(coordinate);
                          for (Register& offset : copy.offsets) read(offset);
                        },
                        [&](WarpgroupProduct& product) {
                          read(product.bDescriptor, product.aDescriptor, product.accumulates);
                          for (Register& factor : product.a) read(factor);
                          for (Register& sum : product.sums) read(sum);
                          for (Register& result : product.results) write(result);
                        },
                        [&](Collective& collective) {
                          read(collective.memberMask);
                          for (Register& source : collective.sources) read(source);
                          for (Register& result : collective.results) write(result);
                        },
                        [&](Barrier& barrier) {
                          read(barrier.id, barrier.threads, barrier.predicate);
                          write(barrier.result);
                        },
                        [&](Branch& branch) { read(branch.condition); }, [&](Call& call) { read(call.target); },
                        [](Fence&) {}, [](Label&) {}, [](Leave&) {}},
             const_cast<Operation&>(operation).action);
}

}  // namespace wc::isa
