// One thread that runs a long loop by itself, while the others of its workgroup wait or have exited.
//
// The registers that it shares with them would have to be read and written by lane. So it is lent a uniform copy of
// each, and what it changes is written back once, when it stops.
#pragma once

#include <vector>

#include "emulator/exec/context.hpp"

namespace wc::exec {

class LoneLane {
 public:
  /// The running strand has one lane, and these are its frame's registers.
  void borrow(Context& context, std::vector<Value>& registers);
  /// Before anything but that strand's own steps looks at them. Does nothing if they are not borrowed.
  void giveBack(Context& context) {
    if (!loans_.empty()) [[unlikely]]
      settleLoans(context);
  }

 private:
  struct Loan {
    Value* lent;
    Value shared;
  };

  void settleLoans(Context& context);

  uint32_t lane_ = 0;
  std::vector<Loan> loans_;
  AlignedVector<uint64_t> rows_;
};

}  // namespace wc::exec
