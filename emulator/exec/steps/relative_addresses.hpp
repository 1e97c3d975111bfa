// Keeps an address that is made of a dense index in 32 bits a lane, beside a uniform base: see Value::offsets.
#pragma once

#include "emulator/exec/context.hpp"

namespace wc::exec {

/// One instruction that may be part of `base + index * size`.
class RelativeAddress {
 public:
  RelativeAddress() = default;
  explicit RelativeAddress(const isa::Compute& compute);

  bool isPossible() const { return form_ != Form::other; }
  /// False, with nothing changed, unless the result can be relative.
  bool compute(Context& context, const isa::Compute& compute);

 private:
  enum class Form : uint8_t { other, product, extension, sum, mask, shift };

  bool scale(Context& context, Value& result, const Value& index, uint64_t factor, uint64_t base);

  Form form_ = Form::other;
  bool isSigned_ = false;
  uint32_t pause_ = 0;  ///< Runs to sit out after an index was too large, as it always is in a hash.
};

}  // namespace wc::exec
