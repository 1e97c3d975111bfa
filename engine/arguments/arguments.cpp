#include "engine/arguments/arguments.hpp"

#include <algorithm>
#include <cctype>
#include <set>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <strings.h>

#include "base/errors.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "engine/arguments/names.hpp"
#include "engine/arguments/parameter_names.hpp"
#include "engine/arguments/syntax.hpp"
#include "engine/arguments/tensor_argument.hpp"
#include "engine/arrays/elements.hpp"

namespace wc::engine {
namespace {

/// Splits off `NAME=`. In `runs/lr=3.npy` there is none.
std::pair<std::string_view, std::string_view> splitArgumentName(std::string_view word) {
  const size_t equals = word.find('=');
  const std::string_view name = word.substr(0, equals);
  const auto isInName = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c >= 0x80; };
  if (equals == std::string_view::npos || !std::ranges::all_of(name, isInName)) return {"", word};
  return {name, word.substr(equals + 1)};
}

/// In PTX an array is bytes and an integer has no sign, so `hint` fills in what it leaves open.
ElementType elementTypeOf(const ptx::Variable& variable, std::optional<ElementType> hint = {}) {
  const Parameter parameter = parameterFromPtx(variable);
  if (parameter.kind == Parameter::Kind::structure) return hint.value_or(ElementType::u8);
  if (!parameter.element && hint && bytesOf(*hint) == variable.bytes) return *hint;
  return parameter.typeFor(false, hint && nameOf(*hint).starts_with('i'));
}

Buffer bufferHolding(const ptx::Variable& variable, ElementType type, const std::vector<std::byte>& bytes) {
  if (variable.bytes % bytesOf(type) != 0) type = ElementType::u8;
  Buffer buffer = Buffer::unwritten(variable.name, type, {variable.bytes / bytesOf(type)});
  std::ranges::copy(bytes, buffer.bytes.begin());
  buffer.written = true;
  return buffer;
}

bool isBufferWord(std::string_view word) { return namesBufferFile(word) || describesBuffer(word); }

bool isArray(const HostData& data) { return data.kind >= HostData::Kind::arrayOfNumbers; }

/// A number takes its parameter's type, and anything else must have its size.
Scalar convertScalar(const HostData& data, const Parameter& parameter) {
  const Buffer& given = data.buffer;
  if (data.kind == HostData::Kind::bytes) {
    if (given.bytes.size() == parameter.bytes) return {{given.bytes.begin(), given.bytes.end()}};
    throw InputError(
        fmt::format("it has {}, but the value has {}", counted(parameter.bytes, "byte"), given.bytes.size()));
  }
  if (parameter.kind == Parameter::Kind::pointer) throw InputError("it takes input(), output(), inOut() or nullptr");
  if (parameter.kind == Parameter::Kind::structure ||
      (parameter.element && bytesOf(*parameter.element) != parameter.bytes)) {
    throw InputError(fmt::format("it has {} bytes and is no single number; use byValue()", parameter.bytes));
  }
  const Number value = elementOf(given, 0);
  const ElementType type = parameter.typeFor(isFloat(given.type), value < 0);
  const bool isBoolean = parameter.kind == Parameter::Kind::boolean;
  if (isBoolean ? value != 0 && value != 1 : !fits(value, type)) {
    throw InputError(
        fmt::format("{} is not {}", formatElement(given.type, value), isBoolean ? "true or false" : rangeOf(type)));
  }
  Scalar scalar{std::vector<std::byte>(parameter.bytes)};
  storeElement(type, scalar.bytes.data(), value);
  return scalar;
}

}  // namespace

LaunchBuilder::LaunchBuilder(const ptx::Module& module, const ptx::Function& kernel, uint32_t seed, Launch& launch)
    : module_(module), kernel_(kernel), signature_(signatureOf(kernel)), random_(seed), launch_(launch) {
  launch.kernel = kernel.name;
}

bool LaunchBuilder::hasBuffer(std::string_view name) const {
  return std::ranges::count(buffersOf(launch_), name, &Buffer::name) != 0;
}

void LaunchBuilder::checkCount(size_t count, std::string_view given) const {
  const size_t wanted = signature_.parameters.size();
  if (count == wanted) return;
  throw InputError(fmt::format("{} takes {}, but {}", signature_.text(), counted(wanted, "argument"), given));
}

template <class Bind>
void LaunchBuilder::addArgument(std::string_view quote, Bind bind) {
  const size_t number = launch_.arguments.size() + 1;
  const Parameter& parameter = signature_.parameters[number - 1];
  inContext(fmt::format("argument {}{} the {} of {}", number, quote, parameter.type, signature_.text()),
            [&] { launch_.arguments.push_back(bind(parameter, fmt::format("arg{}", number))); });
}

void LaunchBuilder::addArguments(std::span<const std::string> words) {
  checkCount(words.size(), fmt::format("{} {} given", words.size(), words.size() == 1 ? "was" : "were"));
  for (const std::string& word : words) {
    addArgument(fmt::format(" ({}) for", word), [&](const Parameter& parameter, std::string name) -> Argument {
      const auto [givenName, whole] = splitArgumentName(word);
      const std::string_view value = whole.starts_with('{') ? whole : withoutMapSettings(whole);
      const bool isMapped = value != whole, isStructure = parameter.kind == Parameter::Kind::structure;
      if (isMapped && parameter.bytes != sizeof(TensorMap)) throw InputError("it is no CUtensorMap, so it has no box");
      if (!isMapped && isStructure) return structureFor(parameter, value, name);
      if (!isMapped && !isBufferWord(value)) return scalarFor(parameter, value);
      if (!isMapped && !parameter.takesBuffer()) throw InputError("it takes a number, not a buffer");
      if (!givenName.empty()) name = givenName;
      Buffer buffer = newBuffer(std::move(name), value);
      matchPointee(buffer, parameter, namesBufferFile(value) ? std::optional(value) : std::nullopt);
      if (isMapped) launch_.tensorMaps.push_back({launch_.arguments.size(), Scalar::of(parseTensorMap(whole, buffer))});
      return buffer;
    });
  }
  checkOrder(words);
}

Buffer LaunchBuilder::newBuffer(std::string name, std::string_view text) {
  if (hasBuffer(name)) throw InputError(fmt::format("an earlier buffer is also named '{}'", name));
  return makeBuffer(std::move(name), text, random_);
}

Scalar LaunchBuilder::structureFor(const Parameter& parameter, std::string_view text, const std::string& name) {
  size_t pointers = 0;
  return parseScalar(text, parameter, [&](size_t offset, std::string_view field) {
    const auto [givenName, value] = splitArgumentName(field);
    ++pointers;
    Buffer buffer = newBuffer(givenName.empty() ? fmt::format("{}_{}", name, pointers) : std::string(givenName), value);
    launch_.fields.push_back({launch_.arguments.size(), offset, std::move(buffer)});
  });
}

Scalar LaunchBuilder::scalarFor(const Parameter& parameter, std::string_view text) {
  Scalar scalar = parseScalar(text, parameter);
  const bool takesInteger =
      !isFloat(parameter.element.value_or(ElementType::f32)) || parameter.kind == Parameter::Kind::word;
  if (const auto value = parseNumber(text); takesInteger && value && *value > 0 && !parseCount(text)) {
    warnings_.push_back(fmt::format("'{}' is taken as {:.0f}{}", text, *value, spellingHint(text)));
  }
  return scalar;
}

void LaunchBuilder::checkOrder(std::span<const std::string> words) {
  const std::vector<std::string> names = parameterNames(module_, kernel_);
  for (size_t place = 0; place < words.size(); ++place) {
    const std::string given(splitArgumentName(words[place]).first);
    const auto isGiven = [&](const std::string& name) { return strcasecmp(name.c_str(), given.c_str()) == 0; };
    const size_t meant = std::ranges::find_if(names, isGiven) - names.begin();
    if (given.empty() || meant == names.size() || isGiven(names[place])) continue;
    return warnings_.push_back(fmt::format(
        "'{}' is argument {}, but parameter {} of {}({}); arguments are passed in order, whatever their names", given,
        place + 1, meant + 1, signature_.name, fmt::join(names, ", ")));
  }
}

void LaunchBuilder::addArguments(std::vector<HostData> values) {
  checkCount(values.size(), fmt::format("the launch has {}", values.size()));
  std::set<const void*> destinations;
  for (HostData& data : values) {
    addArgument(",", [&](const Parameter& parameter, std::string name) -> Argument {
      if (!isArray(data)) return convertScalar(data, parameter);
      if (data.destination != nullptr && !data.buffer.bytes.empty() && !destinations.insert(data.destination).second) {
        throw InputError("an earlier output is the same memory, but each argument gets a buffer of its own");
      }
      if (!parameter.takesBuffer()) throw InputError("it takes a value, not a buffer");
      return bufferFor(parameter, std::move(data), std::move(name));
    });
  }
}

Buffer LaunchBuilder::bufferFor(const Parameter& parameter, HostData data, std::string name) {
  data.buffer.name = std::move(name);
  // C++20 has no 16-bit float, so programs keep them in integers.
  const bool bothHave16Bits = parameter.element && bytesOf(*parameter.element) == 2 && bytesOf(data.buffer.type) == 2;
  if (data.kind == HostData::Kind::arrayOfNumbers && !bothHave16Bits) matchPointee(data.buffer, parameter);
  return std::move(data.buffer);
}

void LaunchBuilder::matchPointee(Buffer& buffer, const Parameter& parameter, std::optional<std::string_view> file) {
  if (!parameter.element) return;
  const ElementType wanted = *parameter.element;
  if (servesAs(buffer.type, wanted)) {
    if (wanted == ElementType::bf16) buffer.type = wanted;
    return;
  }
  const std::string mismatch = fmt::format("'{}' holds {}, but the parameter is a {}", file.value_or(buffer.name),
                                           nameOf(buffer.type), parameter.type);
  if (parameter.pointsToRawBytes) return warnings_.push_back(mismatch + "; its bytes are passed as they are");
  if (!file) throw InputError(fmt::format("it takes a buffer of {}, not of {}", nameOf(wanted), nameOf(buffer.type)));

  // NumPy makes float64 and int64 unless it is told otherwise, so such files are too common to refuse.
  auto converted = convertElements(buffer, wanted);
  if (!converted) {
    throw InputError(
        fmt::format("the file holds {}, and not all of its values fit {}", nameOf(buffer.type), nameOf(wanted)));
  }
  warnings_.push_back(fmt::format("{}; its values were converted to {}", mismatch, nameOf(wanted)));
  buffer = std::move(*converted);
}

void LaunchBuilder::setSymbol(std::string_view name, std::string_view word) {
  const ptx::Variable& variable = findVariable(module_, name);
  if (hasBuffer(variable.name)) throw InputError(fmt::format("an earlier buffer is also named '{}'", name));
  if (!isBufferWord(word)) {
    const Scalar scalar = parseScalar(word, parameterFromPtx(variable));
    return launch_.symbols.push_back(bufferHolding(variable, elementTypeOf(variable), scalar.bytes));
  }
  Buffer buffer = makeBuffer(variable.name, word, random_);
  if (buffer.bytes.size() > variable.bytes) {
    throw InputError(fmt::format("'{}' has {}, but {} has {}", name, counted(variable.bytes, "byte"), layoutOf(buffer),
                                 grouped(buffer.bytes.size())));
  }
  buffer.written = true;
  launch_.symbols.push_back(std::move(buffer));
}

void LaunchBuilder::setSymbol(std::string_view name, HostData data) {
  const ptx::Variable& variable = findVariable(module_, name);
  const Parameter parameter = parameterFromPtx(variable);

  launch_.symbols.push_back(inContext(fmt::format("variable '{}'", name), [&] {
    if (std::ranges::count(launch_.symbols, variable.name, &Buffer::name) != 0)
      throw InputError("the launch has it under another name too");
    if (!isArray(data)) return bufferHolding(variable, ElementType::u8, convertScalar(data, parameter).bytes);
    Buffer buffer = bufferFor(parameter, std::move(data), variable.name);
    if (buffer.bytes.size() <= variable.bytes) return buffer;
    throw InputError(
        fmt::format("it has {}, but the buffer has {}", counted(variable.bytes, "byte"), grouped(buffer.bytes.size())));
  }));
}

std::string LaunchBuilder::watch(std::string_view name, std::optional<ElementType> type) {
  // With no such variable either, the launch's own error lists its buffers.
  if (hasBuffer(name) || variablesNamed(module_, name).empty()) return launch_.buffer(name).name;
  const ptx::Variable& variable = findVariable(module_, name);
  if (hasBuffer(variable.name)) return variable.name;
  if (!variable.relocations.empty())
    throw InputError(fmt::format("'{}' holds addresses, which differ from run to run", name));
  launch_.symbols.push_back(bufferHolding(variable, elementTypeOf(variable, type), variable.initial));
  return variable.name;
}

}  // namespace wc::engine
