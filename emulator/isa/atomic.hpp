// The updates that only atomics have. An update takes the value in memory first.
#pragma once

namespace wc::isa {

template <class T>
T exchange(T /*old*/, T value) {
  return value;
}

template <class T>
T compareAndSwap(T old, T expected, T value) {
  // With no branch, which would wait for memory and then go either way.
  return old ^ ((old ^ value) & T(0 - T{old == expected}));
}

}  // namespace wc::isa
