#include "emulator/isa/builder.hpp"

#include <utility>

#include "emulator/isa/logic.hpp"

namespace wc::isa {
namespace {

/// What one call may take with alloca: four times the whole stack that CUDA gives a thread by default.
constexpr uint64_t allocaBytes = 4096;

}  // namespace

Width widthOf(Type type) {
  if (type == Type::pred) return Width::predicate;
  return ptx::bytesOf(type) > 4 ? Width::bits64 : Width::bits32;
}

Builder::Builder(const ptx::Module& module, const ptx::Function& function, const LoweringOptions& options)
    : module_(module),
      function_(function),
      options_(options),
      localOfVariable_(function.variables.size(), none),
      labelOfInstruction_(function.instructions.size() + 1, none) {
  for (const ptx::Register& reg : function.registers) temporary(widthOf(reg.type));
  lowered_.work.resize(function.instructions.size());
  if (!function.isKernel) declareParameters();
}

void Builder::declareParameters() {
  for (const uint32_t index : function_.parameters) {
    lowered_.parameters.push_back(localOf(index));
    const Register reg = function_.variables[index].reg;
    if (reg != none) prologue_.push_back({passArgument(false, localOf(index), reg), none});
  }
  for (const uint32_t index : function_.results) lowered_.results.push_back(localOf(index));
}

Register Builder::temporary(Width width) {
  lowered_.registers.push_back({width});
  return Register(lowered_.registers.size() - 1);
}

Register Builder::fixed(Width width, RegisterInfo::Origin origin, uint64_t value) {
  const auto [entry, isNew] = fixed_.try_emplace({width, origin, value}, Register(lowered_.registers.size()));
  if (isNew) lowered_.registers.push_back({width, origin, value});
  return entry->second;
}

Register Builder::constant(Type type, uint64_t bits) {
  const Width width = widthOf(type);
  if (width == Width::predicate) bits = bits != 0 ? 1 : 0;
  if (width == Width::bits32) bits = uint32_t(bits);
  return fixed(width, RegisterInfo::Origin::constant, bits);
}

Register Builder::upperHalf(Register reg) {
  const auto [entry, isNew] = upperHalves_.try_emplace(reg, none);
  if (isNew) entry->second = temporary(Width::bits64);
  return entry->second;
}

Register Builder::carry() {
  if (carry_ == none) carry_ = temporary(Width::predicate);
  return carry_;
}

Register Builder::stackPointer() {
  if (stackPointer_ == none) {
    stackPointer_ = temporary(Width::bits64);
    const uint32_t area = addLocal({"alloca", allocaBytes, 16});
    const Register start = fixed(Width::bits64, RegisterInfo::Origin::localAddress, area);
    prologue_.push_back({Compute{scalar<copy<uint64_t>>, stackPointer_, {start, none, none, none}}, none});
  }
  return stackPointer_;
}

uint32_t Builder::addLocal(Local local) {
  lowered_.locals.push_back(std::move(local));
  return uint32_t(lowered_.locals.size() - 1);
}

uint32_t Builder::localOf(uint32_t variable) {
  if (localOfVariable_[variable] != none) return localOfVariable_[variable];
  const ptx::Variable& declared = function_.variables[variable];
  if (declared.space == Space::reg &&
      (declared.type == Type::pred || declared.bytes != ptx::bytesOf(declared.type) || declared.bytes > 8)) {
    ptx::refuse(module_.source, declared.position, "a .reg parameter must be one number of at most 64 bits");
  }
  return localOfVariable_[variable] =
             addLocal({declared.name, declared.bytes, declared.alignment, declared.space != Space::local});
}

Transfer Builder::passArgument(bool isStore, uint32_t localIndex, Register value) {
  return {.isStore = isStore,
          .address = {Space::local, fixed(Width::bits64, RegisterInfo::Origin::localAddress, localIndex)},
          .elementBytes = uint8_t(local(localIndex).bytes),
          .values = {value, none, none, none},
          .passesArgument = true};
}

uint32_t Builder::labelAt(uint32_t instruction) {
  if (labelOfInstruction_[instruction] == none) labelOfInstruction_[instruction] = newLabel();
  return labelOfInstruction_[instruction];
}

void Builder::emit(Action action) { lowered_.operations.push_back({std::move(action), instruction_}); }

void Builder::emitReturn() {
  for (const uint32_t index : function_.results) {
    const Register reg = function_.variables[index].reg;
    if (reg != none) emit(passArgument(true, localOf(index), reg));
  }
  emit(Leave{Leave::How::ret});
}

LoweredFunction Builder::finish() {
  const auto count = uint32_t(function_.instructions.size());
  const bool fallsOffEnd = lowered_.operations.empty() || labelOfInstruction_[count] != none ||
                           !std::holds_alternative<Leave>(lowered_.operations.back().action) ||
                           lowered_.operations.back().instruction != count - 1;
  std::vector<Operation> body = std::exchange(lowered_.operations, std::move(prologue_));
  uint32_t unplaced = 0;
  const auto placeLabelsThrough = [&](uint32_t last) {
    for (; unplaced <= last; ++unplaced) {
      attributeTo(unplaced);
      if (labelOfInstruction_[unplaced] != none) emit(Label{labelOfInstruction_[unplaced]});
    }
  };
  for (Operation& operation : body) {
    if (operation.instruction != none) placeLabelsThrough(operation.instruction);
    lowered_.operations.push_back(std::move(operation));
  }
  placeLabelsThrough(count);
  if (fallsOffEnd) emitReturn();
  return std::move(lowered_);
}

}  // namespace wc::isa
