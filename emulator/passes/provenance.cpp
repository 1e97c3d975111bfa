#include "emulator/passes/provenance.hpp"

#include <algorithm>
#include <vector>

#include "emulator/isa/effects.hpp"
#include "emulator/isa/integer.hpp"
#include "emulator/isa/logic.hpp"

namespace wc::passes {
namespace {

/// Where an address may have come from.
struct AddressSource {
  enum class Kind : uint8_t { unknown, stack, localArray, parameter, variable, parameterAddress } kind{};
  uint64_t index = 0;
  int64_t offset = 0;

  bool operator==(const AddressSource&) const = default;
};

bool storesTensor(const isa::Operation& operation) {
  const auto* copy = std::get_if<isa::BulkCopy>(&operation.action);
  return copy != nullptr && copy->storesTensor();
}

/// Gives each register the set of sources that its value may depend on, whatever the order of the operations.
class AddressFlow {
 public:
  explicit AddressFlow(const isa::LoweredFunction& function)
      : function_(function),
        tracesMaps_(std::any_of(function.operations.begin(), function.operations.end(), storesTensor)),
        frameOf_(function.registers.size(), isa::none),
        sets_(function.registers.size()),
        dependents_(function.registers.size()) {
    for (isa::Register index = 0; index < sets_.size(); ++index) seed(index);
    for (const isa::Operation& operation : function.operations) connect(operation);
    while (!changed_.empty()) {
      const isa::Register from = changed_.back();
      changed_.pop_back();
      for (const isa::Register to : dependents_[from]) include(to, sets_[from]);
    }
  }

  std::vector<AddressSource> sourcesOf(isa::Register address) const {
    std::vector<AddressSource> sources;
    for (size_t index = 0; index < sources_.size(); ++index) {
      if ((sets_[address] >> index & 1) != 0) sources.push_back(sources_[index]);
    }
    if (sources.empty()) sources.emplace_back();
    return sources;
  }

  std::set<std::pair<uint64_t, uint64_t>> arrayStarts;  ///< By local and offset.

 private:
  using Origin = isa::RegisterInfo::Origin;

  void seed(isa::Register index) {
    const isa::RegisterInfo& info = function_.registers[index];
    if (info.origin == Origin::moduleAddress) include(index, setOf({AddressSource::Kind::variable, info.value}));
    if (info.origin == Origin::kernelParameter && tracesMaps_) {
      include(index, setOf({AddressSource::Kind::parameterAddress, info.value}));
    }
    if (info.origin != Origin::localAddress) return;
    include(index, setOf({AddressSource::Kind::stack}));
    if (function_.locals[info.value].name.starts_with("__local_depot")) frameOf_[index] = info.value;
  }

  /// nvcc keeps a function's arrays in one frame, and takes the address of each as the frame's plus a constant.
  bool startsArray(const isa::Compute& compute) {
    const uint32_t frame = compute.sources[0] != isa::none ? frameOf_[compute.sources[0]] : isa::none;
    if (frame == isa::none) return false;
    if (compute.function == isa::scalar<isa::copy<uint64_t>>) frameOf_[compute.result] = frame;
    if (compute.function != isa::scalar<isa::add<uint64_t>>) return false;
    const isa::RegisterInfo& addend = function_.registers[compute.sources[1]];
    if (addend.origin != Origin::constant) return false;
    if (addend.value == isa::windowOf(Space::local)) frameOf_[compute.result] = frame;
    if (addend.value >= function_.locals[frame].bytes) return false;
    arrayStarts.emplace(frame, addend.value);
    include(compute.result, setOf({AddressSource::Kind::localArray, frame, static_cast<int64_t>(addend.value)}));
    return true;
  }

  void connect(const isa::Operation& operation) {
    if (const auto* compute = std::get_if<isa::Compute>(&operation.action)) {
      if (startsArray(*compute)) return;
      for (const isa::Register source : compute->sources) connect(source, compute->result);
    } else if (const auto* collective = std::get_if<isa::Collective>(&operation.action)) {
      for (const isa::Register source : collective->sources) {
        for (const isa::Register result : collective->results) connect(source, result);
      }
    } else if (const auto* atomic = std::get_if<isa::Atomic>(&operation.action)) {
      if (atomic->bytes >= 8) include(atomic->result, setOf({}));
      if (atomic->bytes > 8) include(atomic->upperResult, setOf({}));
    } else if (const auto* load = std::get_if<isa::Transfer>(&operation.action)) {
      if (!load->isStore && load->elementBytes == 8) connectWideLoad(*load);
    }
  }

  void connect(isa::Register from, isa::Register to) {
    // A comparison of pointers is not a pointer.
    if (from != isa::none && function_.registers[from].width != isa::Width::predicate) dependents_[from].push_back(to);
  }

  void connectWideLoad(const isa::Transfer& load) {
    const isa::RegisterInfo& base = function_.registers[load.address.base];
    const bool isParameter = load.address.space == isa::Space::param && base.origin == Origin::kernelParameter;
    for (uint32_t element = 0; element < load.elements; ++element) {
      const AddressSource word{AddressSource::Kind::parameter, base.value, load.address.offset + 8 * element};
      include(load.values[element], setOf(isParameter ? word : AddressSource{}));
    }
  }

  uint64_t setOf(const AddressSource& source) {
    const size_t index = std::find(sources_.begin(), sources_.end(), source) - sources_.begin();
    if (index == 64) return setOf({});
    if (index == sources_.size()) sources_.push_back(source);
    return uint64_t{1} << index;
  }

  void include(isa::Register to, uint64_t set) {
    if (to == isa::none || (set & ~sets_[to]) == 0) return;
    sets_[to] |= set;
    changed_.push_back(to);
  }

  const isa::LoweredFunction& function_;
  bool tracesMaps_;
  std::vector<uint32_t> frameOf_;  ///< For a register that holds the address of a whole frame, its local.
  std::vector<AddressSource> sources_ = {{}};
  std::vector<uint64_t> sets_;  ///< For each register, a bit for each of `sources_`.
  std::vector<std::vector<isa::Register>> dependents_;
  std::vector<isa::Register> changed_;
};

}  // namespace

void annotateAddresses(const ptx::Module& module, isa::LoweredFunction& function) {
  std::set<uint64_t> dynamicArrays;
  for (const isa::RegisterInfo& info : function.registers) {
    if (info.origin != isa::RegisterInfo::Origin::moduleAddress) continue;
    const ptx::Variable& variable = module.variables[info.value];
    if (variable.isExtern && variable.space == Space::shared) dynamicArrays.insert(info.value);
  }
  const auto isParameter = [](const isa::Local& local) { return local.isParameter; };
  if (dynamicArrays.size() < 2 && std::all_of(function.locals.begin(), function.locals.end(), isParameter)) return;

  const AddressFlow flow(function);
  const auto annotate = [&](isa::Address& address) {
    const std::vector<AddressSource> sources = flow.sourcesOf(address.base);
    if (sources.size() != 1) return;
    const auto [kind, index, offset] = sources.front();
    if (kind == AddressSource::Kind::variable && dynamicArrays.size() > 1 && dynamicArrays.contains(index))
      address.dynamicArray = index;
    if (kind != AddressSource::Kind::localArray) return;
    const auto next = flow.arrayStarts.upper_bound({index, offset});
    address.local = index;
    address.arrayOffset = offset;
    address.arrayBytes =
        (next != flow.arrayStarts.end() && next->first == index ? next->second : function.locals[index].bytes) - offset;
  };
  for (isa::Operation& operation : function.operations) {
    if (auto* transfer = std::get_if<isa::Transfer>(&operation.action)) annotate(transfer->address);
    if (auto* atomic = std::get_if<isa::Atomic>(&operation.action)) annotate(atomic->address);
  }
}

void AccessTargets::trace(const isa::LoweredFunction& function) {
  if (ofWrites.anywhere && ofPlainAccesses.anywhere) return;
  const AddressFlow flow(function);
  for (const isa::Operation& operation : function.operations) {
    const auto add = [&](Targets& targets, const isa::Address& address) {
      for (const AddressSource& source : flow.sourcesOf(address.base)) {
        // A map that lies anywhere but in a parameter may have been given any address.
        const bool inParameter = source.kind == AddressSource::Kind::parameterAddress;
        targets.anywhere |= source.kind == AddressSource::Kind::unknown || inParameter != storesTensor(operation);
        if (inParameter) targets.tensorMaps.insert(source.index);
        if (source.kind == AddressSource::Kind::parameter) targets.parameters.insert({source.index, source.offset});
        if (source.kind == AddressSource::Kind::variable) targets.variables.insert(source.index);
      }
    };
    const isa::Effects effects = isa::effectsOf(operation);
    if (effects.mayWrite(Space::global)) add(ofWrites, *effects.writes);
    const bool isPlain = effects.order == isa::Order::weak || effects.scope == isa::Scope::workgroup ||
                         (effects.order == isa::Order::isVolatile && effects.writes);
    if (std::holds_alternative<isa::BulkCopy>(operation.action)) {
      ofPlainAccesses.anywhere = true;
    } else if (isPlain) {
      if (effects.mayWrite(Space::global)) add(ofPlainAccesses, *effects.writes);
      if (effects.mayRead(Space::global)) add(ofPlainAccesses, *effects.reads);
    }
  }
}

}  // namespace wc::passes
