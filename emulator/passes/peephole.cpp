#include "emulator/passes/peephole.hpp"

#include <algorithm>

#include "emulator/isa/floating.hpp"

namespace wc::passes {
namespace {

std::vector<uint32_t> countReads(const Function& function) {
  std::vector<uint32_t> reads(function.registers.size());
  for (const BasicBlock& block : function.blocks) {
    forEachOperation(block, [&](const isa::Operation& operation) {
      forEachOperand(
          operation, [&](isa::Register source) { ++reads[source]; }, [](isa::Register) {});
    });
  }
  return reads;
}

/// The register that a plain load of one word fills, if just one operand anywhere reads it.
isa::Register wordReadOnce(const isa::Operation& operation, const std::vector<uint32_t>& reads) {
  const auto* load = std::get_if<isa::Transfer>(&operation.action);
  const bool isWord = load != nullptr && !load->isStore && load->elementBytes == 4 && load->elements == 1 &&
                      load->order == isa::Order::weak && load->address.space != Space::param &&
                      load->values[0] != isa::none;
  return isWord && reads[load->values[0]] == 1 ? load->values[0] : isa::none;
}

}  // namespace

void dropUnusedResults(Function& function) {
  const std::vector<uint32_t> reads = countReads(function);
  for (BasicBlock& block : function.blocks) {
    for (isa::Operation& operation : block.body) {
      auto* atomic = std::get_if<isa::Atomic>(&operation.action);
      if (atomic != nullptr && atomic->result != isa::none && reads[atomic->result] == 0) atomic->result = isa::none;
    }
  }
}

void fuseLoadedProducts(Function& function) {
  const std::vector<uint32_t> reads = countReads(function);
  for (BasicBlock& block : function.blocks) {
    for (uint32_t index = 0; index + 2 < block.body.size(); ++index) {
      const auto* product = std::get_if<isa::Compute>(&block.body[index + 2].action);
      if (product == nullptr || (product->function != isa::scalar<isa::fusedMultiplyAdd<float>> &&
                                 product->function != isa::scalar<isa::multiplyThenAdd>)) {
        continue;
      }
      const std::array loaded = {wordReadOnce(block.body[index], reads), wordReadOnce(block.body[index + 1], reads)};
      if (std::is_permutation(loaded.begin(), loaded.end(), product->sources.begin()))
        block.loadedProducts.push_back(index);
    }
  }
}

}  // namespace wc::passes
