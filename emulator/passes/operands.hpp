// Visits the registers that an operation reads and writes.
#pragma once

#include <variant>

#include "emulator/isa/operation.hpp"

namespace wc::passes {

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

/// Calls `onRead` for each source and then `onWrite` for each result, with a reference that they may assign to.
template <class OnRead, class OnWrite>
void forEachOperand(isa::Operation& operation, OnRead&& onRead, OnWrite&& onWrite) {
  const auto read = [&](auto&... registers) { ((registers != isa::none ? onRead(registers) : void()), ...); };
  const auto write = [&](isa::Register& result) { result != isa::none ? onWrite(result) : void(); };
  std::visit(
      Overloaded{[&](isa::Compute& compute) {
                   for (isa::Register& source : compute.sources) read(source);
                   write(compute.result);
                 },
                 [&](isa::WatchDivisor& watch) { read(watch.divisor); },
                 [&](isa::Query& query) { write(query.result); },
                 [&](isa::Transfer& transfer) {
                   read(transfer.address.base);
                   for (isa::Register& value : transfer.values) transfer.isStore ? read(value) : write(value);
                 },
                 [&](isa::Atomic& atomic) {
                   read(atomic.address.base, atomic.b, atomic.c);
                   write(atomic.result);
                 },
                 [&](isa::AsyncCopy& copy) { read(copy.to.base, copy.from.base, copy.sourceBytes); },
                 [&](isa::Collective& collective) {
                   read(collective.memberMask);
                   for (isa::Register& source : collective.sources) read(source);
                   for (isa::Register& result : collective.results) write(result);
                 },
                 [&](isa::Barrier& barrier) {
                   read(barrier.id, barrier.threads, barrier.predicate);
                   write(barrier.result);
                 },
                 [&](isa::Branch& branch) { read(branch.condition); }, [&](isa::Call& call) { read(call.target); },
                 [](isa::Fence&) {}, [](isa::Label&) {}, [](isa::Leave&) {}},
      operation.action);
}

}  // namespace wc::passes
