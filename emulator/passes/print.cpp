#include "emulator/passes/print.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace wc::passes {
namespace {

std::string_view pick(auto choice, std::initializer_list<std::string_view> names) {
  return names.begin()[static_cast<size_t>(choice)];
}

std::string orderText(isa::Order order, isa::Scope scope) {
  if (order == isa::Order::weak) return "";
  return fmt::format(".{}.{}", pick(order, {"", "volatile", "relaxed", "acquire", "release", "acq_rel", "sc"}),
                     pick(scope, {"cta", "gpu", "sys", "cluster"}));
}

std::string_view spaceText(const isa::Address& address) {
  return pick(address.space, {"generic", "global", "shared", "local", "const", "param"});
}

struct Printer {
  const Function& function;
  const ptx::Module& module;
  const ptx::Function& syntax;

  std::string mnemonic(const isa::Operation& operation) const {
    using Text = std::string;
    return std::visit(
        Overloaded{
            [](const isa::Compute&) -> Text { return "compute"; },
            [](const isa::WatchDivisor&) -> Text { return "watch-divisor"; },
            [](const isa::Query& query) {
              return Text(pick(query.what, {"active-mask", "clock", "cluster-has-met"}));
            },
            [](const isa::Transfer& t) {
              return fmt::format("{}.{}.{}{}", t.isStore ? "store" : "load", spaceText(t.address),
                                 t.elementBytes * t.elements, orderText(t.order, t.scope));
            },
            [](const isa::Atomic& a) {
              return fmt::format("atomic.{}.{}{}", spaceText(a.address), a.bytes, orderText(a.order, a.scope));
            },
            [](const isa::AsyncCopy& copy) { return fmt::format("async-copy.{}", copy.bytes); },
            [](const isa::BulkCopy& copy) {
              return fmt::format("bulk-copy.{}", pick(copy.form, {"range", "tile", "im2col"}));
            },
            [](const isa::WarpgroupProduct&) -> Text { return "warpgroup-product"; },
            [](const isa::Fence& f) {
              return f.kind == isa::Fence::Kind::memory
                         ? "fence" + orderText(f.order, f.scope)
                         : Text(pick(f.kind, {"", "async-commit", "async-wait", "async-signal", "proxy-fence",
                                              "bulk-commit", "bulk-wait", "product-commit", "product-wait",
                                              "cluster-arrive", "cluster-wait"}));
            },
            [](const isa::Collective& c) -> Text { return c.function != nullptr ? "collective" : "warp-barrier"; },
            [](const isa::Barrier&) -> Text { return "barrier"; }, [](const isa::Label&) -> Text { return "label"; },
            [](const isa::Branch& b) -> Text {
              return b.condition == isa::none ? "jump" : b.negated ? "branch-unless" : "branch-if";
            },
            [&](const isa::Call& call) {
              return call.function == isa::none ? "call" : "call " + module.functions[call.function].name;
            },
            [](const isa::Leave& leave) {
              return Text(pick(leave.how, {"return", "exit", "trap"}));
            }},
        operation.action);
  }

  std::string operand(isa::Register index) const {
    using Origin = isa::RegisterInfo::Origin;
    const auto& [width, origin, value] = function.registers[index];
    switch (origin) {
      case Origin::variable:
      case Origin::invariant: break;
      case Origin::constant: return value < 0x10000 ? std::to_string(value) : fmt::format("{:#x}", value);
      case Origin::special:
        return fmt::format("%{}", pick(value, {"tid.x",
                                               "tid.y",
                                               "tid.z",
                                               "laneid",
                                               "warpid",
                                               "ntid.x",
                                               "ntid.y",
                                               "ntid.z",
                                               "ctaid.x",
                                               "ctaid.y",
                                               "ctaid.z",
                                               "nctaid.x",
                                               "nctaid.y",
                                               "nctaid.z",
                                               "smid",
                                               "nsmid",
                                               "dynamic_smem_size",
                                               "total_smem_size",
                                               "envreg1",
                                               "envreg2",
                                               "cluster_nctaid.x",
                                               "cluster_nctaid.y",
                                               "cluster_nctaid.z",
                                               "is_explicit_cluster"}));
      case Origin::moduleAddress: return '&' + module.variables[value].name;
      case Origin::localAddress: return fmt::format("&local{}", value);
      case Origin::kernelParameter: return fmt::format("&param{}", value);
      case Origin::functionAddress: return '&' + module.functions[value].name;
    }
    return fmt::format("%{}{}", pick(width, {"p", "r", "d"}), index);
  }

  std::string line(const isa::Operation& operation, std::string_view remark = "") const {
    std::vector<std::string> sources, results;
    forEachOperand(
        operation, [&](isa::Register index) { sources.push_back(operand(index)); },
        [&](isa::Register index) { results.push_back(operand(index)); });
    // An operation's addresses are its first sources.
    const isa::Effects effects = effectsOf(operation);
    const auto asAddress = [](std::string& base, int64_t offset) {
      base = offset == 0 ? '[' + base + ']' : fmt::format("[{} + {}]", base, offset);
    };
    if (effects.writes || effects.reads)
      asAddress(sources[0], (effects.writes ? effects.writes : effects.reads)->offset);
    if (effects.reads && effects.writes && !std::holds_alternative<isa::Atomic>(operation.action))
      asAddress(sources[1], effects.reads->offset);

    const std::string text = fmt::format("{}{}{} {}", fmt::join(results, ", "), results.empty() ? "" : " = ",
                                         mnemonic(operation), fmt::join(sources, ", "));
    if (operation.instruction >= syntax.instructions.size()) return fmt::format("  {}\n", text);
    const ptx::Instruction& origin = syntax.instructions[operation.instruction];
    return fmt::format("  {:<56} ; {}: {}{}\n", text, origin.position.line, origin.opcode, remark);
  }
};

}  // namespace

std::string print(const Function& function, const ptx::Module& module, const ptx::Function& syntax) {
  const Printer printer{function, module, syntax};
  std::string text = function.invariants.empty() ? "" : "once:\n";
  for (const isa::Operation& operation : function.invariants) text += printer.line(operation);
  for (size_t number = 0; number < function.blocks.size(); ++number) {
    const BasicBlock& block = function.blocks[number];
    text += fmt::format("block{}:\n", number);
    for (uint32_t index = 0; index < block.body.size(); ++index) {
      const bool fused =
          std::any_of(block.dotProducts.begin(), block.dotProducts.end(),
                      [&](const DotProduct& product) { return index >= product.begin && index + 1 < product.end; });
      text += printer.line(block.body[index], fused ? ", fused with the next" : "");
    }
    if (block.exit) text += printer.line(*block.exit);
    if (block.taken != isa::none) text += fmt::format("  taken: block{}\n", block.taken);
    if (block.next != isa::none) text += fmt::format("  next: block{}\n", block.next);
  }
  return text;
}

}  // namespace wc::passes
