#include "emulator/passes/peephole.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include "emulator/isa/convert.hpp"
#include "emulator/isa/integer.hpp"
#include "emulator/isa/logic.hpp"
#include "emulator/passes/register_uses.hpp"

namespace wc::passes {
namespace {

using isa::Compute;
using isa::Register;
using isa::scalar;

/// `outer(inner(a, b), c)`, with the sources of `outer` in either order, is `fused(a, b, c)`.
struct Fusion {
  /// What becomes of the inner second source.
  enum class Factor : uint8_t { same, one, powerOfTwo };

  isa::Scalar outer, inner, fused;
  Factor factor = Factor::same;
};

constexpr isa::Scalar add32 = scalar<isa::add<uint32_t>>, add64 = scalar<isa::add<uint64_t>>;
constexpr isa::Scalar multiplyAdd32 = scalar<isa::multiplyAddLow<uint32_t>>;

constexpr Fusion fusions[] = {
    {add64, scalar<isa::multiplyWide<uint32_t>>, scalar<isa::multiplyAddWide<uint32_t>>},
    {add64, scalar<isa::multiplyWide<int32_t>>, scalar<isa::multiplyAddWide<int32_t>>},
    {add64, scalar<isa::convert<uint64_t, uint32_t>>, scalar<isa::multiplyAddWide<uint32_t>>, Fusion::Factor::one},
    {add64, scalar<isa::convert<uint64_t, int32_t>>, scalar<isa::multiplyAddWide<int32_t>>, Fusion::Factor::one},
    {add64, scalar<isa::multiplyLow<uint64_t>>, scalar<isa::multiplyAddLow<uint64_t>>},
    {add32, scalar<isa::multiplyLow<uint32_t>>, multiplyAdd32},
    {add32, scalar<isa::shiftLeft<uint32_t>>, multiplyAdd32, Fusion::Factor::powerOfTwo},
    {scalar<isa::bitXor<uint32_t>>, scalar<isa::shiftRight<uint32_t>>, scalar<isa::xorShiftedRight>},
};

class PairFuser {
 public:
  explicit PairFuser(Function& function) : function_(function), reads_(countReads(function)) {}

  void fuseIn(std::vector<isa::Operation>& body) {
    std::vector<isa::Operation> done;
    for (isa::Operation& operation : body) {
      if (auto* outer = std::get_if<Compute>(&operation.action)) {
        if (!fuseSource(done, *outer, 0)) fuseSource(done, *outer, 1);
        // Before compute_90 this is how a bf16 becomes an f32.
        if (outer->function == scalar<isa::join<uint16_t>> && constantIn(outer->sources[0]) == 0U) {
          *outer = {scalar<isa::fromBfloat>, outer->result, {outer->sources[1], isa::none, isa::none, isa::none}};
        }
      }
      done.push_back(std::move(operation));
    }
    body = std::move(done);
  }

 private:
  static constexpr size_t reach = 8;

  bool fuseSource(std::vector<isa::Operation>& before, Compute& outer, size_t source) {
    const Register between = outer.sources[source];
    if (between >= reads_.size() || reads_[between] != 1) return false;
    std::vector<Register> written;
    const auto isWritten = [&](Register any) {
      return std::find(written.begin(), written.end(), any) != written.end();
    };
    for (size_t back = 1; back <= std::min(reach, before.size()) && !isWritten(between); ++back) {
      const auto earlier = before.end() - static_cast<ptrdiff_t>(back);
      const auto* inner = std::get_if<Compute>(&earlier->action);
      if (inner != nullptr && inner->result == between) {
        if (isWritten(inner->sources[0]) || isWritten(inner->sources[1]) ||
            !fuse(*inner, outer, outer.sources[1 - source]))
          return false;
        before.erase(earlier);
        return true;
      }
      forEachOperand(
          *earlier, [](Register) {}, [&](Register result) { written.push_back(result); });
    }
    return false;
  }

  bool fuse(const Compute& inner, Compute& outer, Register other) {
    for (const Fusion& fusion : fusions) {
      if (fusion.outer != outer.function || fusion.inner != inner.function) continue;
      Register factor = inner.sources[1];
      if (fusion.factor != Fusion::Factor::same) {
        const std::optional<uint32_t> shift = fusion.factor == Fusion::Factor::one ? 0 : constantIn(factor);
        if (!shift) return false;
        factor = constant(isa::shiftLeft(1U, *shift));
      }
      outer = {fusion.fused, outer.result, {inner.sources[0], factor, other, isa::none}};
      return true;
    }
    return false;
  }

  std::optional<uint32_t> constantIn(Register source) const {
    const isa::RegisterInfo& info = function_.registers[source];
    return info.origin == isa::RegisterInfo::Origin::constant ? std::optional<uint32_t>(info.value) : std::nullopt;
  }

  Register constant(uint32_t value) {
    const auto [entry, isNew] = constants_.try_emplace(value, function_.registers.size());
    if (isNew) function_.registers.push_back({isa::Width::bits32, isa::RegisterInfo::Origin::constant, value});
    return entry->second;
  }

  Function& function_;
  std::vector<uint32_t> reads_;
  std::map<uint32_t, Register> constants_;
};

}  // namespace

void fusePairs(Function& function) {
  PairFuser fuser(function);
  for (BasicBlock& block : function.blocks) fuser.fuseIn(block.body);
}

}  // namespace wc::passes
