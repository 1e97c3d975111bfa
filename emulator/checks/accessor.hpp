// A line of source as a party to a race, and the rules for when two unordered accesses to one byte are a fault.
// They follow the PTX memory model (manual, 8.7), in which a volatile access is a relaxed one at system scope.
#pragma once

#include <cstdint>

#include "emulator/exec/observer.hpp"

namespace wc::checks {

enum class Action : uint8_t {
  load,
  readOnlyLoad,
  asyncLoad,
  store,
  asyncStore,
  exchange,
  selfCorrecting,  ///< A compare-and-swap, minimum or maximum, which a stale read before it does not mislead.
  otherAtomic,
};

enum class Strength : uint8_t {
  plain,
  /// Never a race with another strong access, by the model. But between two of its own kind it is how old code does
  /// without a barrier, which deserves a warning.
  isVolatile,
  workgroupScope,
  deviceScope,
};

/// All that a line does in one way is one accessor, however far it was unrolled.
class Accessor {
 public:
  static constexpr uint32_t bitCount = 22, mostLines = 1 << 17;

  Accessor() = default;
  explicit Accessor(uint32_t bits) : bits_(bits) {}

  /// A volatile store `afterFence` raises a flag on purpose.
  Accessor(const exec::Access& access, uint32_t line, bool afterFence)
      : bits_(line % mostLines << 5 | static_cast<uint32_t>(strengthOf(access, afterFence)) << 3 |
              static_cast<uint32_t>(actionOf(access))) {}

  uint32_t bits() const { return bits_; }
  uint32_t line() const { return bits_ >> 5; }  ///< Into LaunchView::lines.
  Action action() const { return static_cast<Action>(bits_ & 7); }
  Strength strength() const { return static_cast<Strength>(bits_ >> 3 & 3); }

  bool writes() const { return action() >= Action::store; }
  bool isAtomic() const { return action() >= Action::exchange; }
  bool isStore() const { return writes() && !isAtomic(); }
  bool isAsynchronous() const { return action() == Action::asyncLoad || action() == Action::asyncStore; }
  bool isStrong() const { return strength() != Strength::plain; }
  bool isVolatile() const { return strength() == Strength::isVolatile; }
  /// Whether it leaves a value that owes nothing to the one before.
  bool defines() const { return isStore() || action() == Action::exchange; }

  cause::Party party() const {
    return {isAtomic() ? AccessKind::atomic
            : writes() ? AccessKind::store
                       : AccessKind::load,
            isAsynchronous(), strength() == Strength::workgroupScope};
  }

  bool operator==(const Accessor&) const = default;

 private:
  static Action actionOf(const exec::Access& access) {
    if (access.kind == AccessKind::store) return access.asynchronous ? Action::asyncStore : Action::store;
    if (access.kind == AccessKind::load) {
      if (access.asynchronous) return Action::asyncLoad;
      return access.cache == isa::CacheOperator::readOnly ? Action::readOnlyLoad : Action::load;
    }
    if (access.atomic == isa::AtomicKind::exchange) return Action::exchange;
    const bool corrects = access.atomic == isa::AtomicKind::compareAndSwap || access.atomic == isa::AtomicKind::extreme;
    return corrects ? Action::selfCorrecting : Action::otherAtomic;
  }

  static Strength strengthOf(const exec::Access& access, bool afterFence) {
    if (access.order == isa::Order::weak) return Strength::plain;
    if (access.order == isa::Order::isVolatile) {
      return afterFence && access.kind == AccessKind::store ? Strength::deviceScope : Strength::isVolatile;
    }
    return access.scope == isa::Scope::workgroup ? Strength::workgroupScope : Strength::deviceScope;
  }

  uint32_t bits_ = 0;
};

inline bool bothVolatile(Accessor a, Accessor b) { return a.isVolatile() && b.isVolatile(); }

inline bool canRaceInWorkgroup(Accessor a, Accessor b) {
  return (a.writes() || b.writes()) && (!a.isStrong() || !b.isStrong() || bothVolatile(a, b));
}

inline bool canRaceAcrossWorkgroups(Accessor a, Accessor b) {
  const auto reaches = [](Accessor one) { return one.isVolatile() || one.strength() == Strength::deviceScope; };
  return (a.writes() || b.writes()) && !(reaches(a) && reaches(b));
}

/// Whether the thread learns what was in memory. It does not by a reduction (manual, 8.11.1), or by arriving at an
/// mbarrier.
inline bool observes(const exec::Access& access) {
  return access.kind == AccessKind::load || (access.resultIsUsed && access.atomic != isa::AtomicKind::arrive);
}

}  // namespace wc::checks
