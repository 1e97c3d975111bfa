#include "engine/arguments/arguments.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "engine/arguments/buffer_syntax.hpp"
#include "engine/arguments/names.hpp"
#include "engine/arguments/scalar_syntax.hpp"
#include "engine/arrays/elements.hpp"

namespace wc::engine {
namespace {

/// Splits off `NAME=`. In `runs/lr=3.npy` there is none.
std::pair<std::string_view, std::string_view> splitArgumentName(std::string_view word) {
  const size_t equals = word.find('=');
  const std::string_view name = word.substr(0, equals);
  const auto isInName = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c >= 0x80; };
  if (equals == std::string_view::npos || !std::all_of(name.begin(), name.end(), isInName)) return {"", word};
  return {name, word.substr(equals + 1)};
}

/// In PTX an array is bytes and an integer has no sign, so `hint` fills in what it leaves open.
ElementType elementTypeOf(const ptx::Variable& variable, std::optional<ElementType> hint = {}) {
  const Parameter parameter = parameterFromPtx(variable);
  if (parameter.kind == Parameter::Kind::structure) return hint.value_or(ElementType::u8);
  if (parameter.element) return *parameter.element;
  if (hint && bytesOf(*hint) == variable.bytes) return *hint;
  return *elementTypeNamed(fmt::format("{}{}", hint && nameOf(*hint).starts_with('i') ? 'i' : 'u', 8 * variable.bytes));
}

Buffer bufferHolding(const ptx::Variable& variable, ElementType type, const std::vector<std::byte>& bytes) {
  if (variable.bytes % bytesOf(type) != 0) type = ElementType::u8;
  Buffer buffer = Buffer::unwritten(variable.name, type, {variable.bytes / bytesOf(type)});
  std::copy(bytes.begin(), bytes.end(), buffer.bytes.begin());
  buffer.written = true;
  return buffer;
}

}  // namespace

LaunchBuilder::LaunchBuilder(const ptx::Module& module, const ptx::Function& kernel, uint32_t seed, Launch& launch)
    : module_(module), signature_(signatureOf(kernel)), random_(seed), launch_(launch) {
  launch.kernel = kernel.name;
}

bool LaunchBuilder::hasBuffer(std::string_view name) const {
  const auto isNamed = [&](const Buffer& buffer) { return buffer.name == name; };
  const auto holdsIt = [&](const Argument& argument) {
    return std::holds_alternative<Buffer>(argument) && isNamed(std::get<Buffer>(argument));
  };
  return std::any_of(launch_.arguments.begin(), launch_.arguments.end(), holdsIt) ||
         std::any_of(launch_.symbols.begin(), launch_.symbols.end(), isNamed);
}

void LaunchBuilder::addArguments(std::span<const std::string> words) {
  const size_t count = signature_.parameters.size();
  if (words.size() != count) {
    throw InputError(fmt::format("{} takes {}, but {} {} given", signature_.text(), counted(count, "argument"),
                                 words.size(), words.size() == 1 ? "was" : "were"));
  }
  for (size_t index = 0; index < count; ++index) {
    try {
      launch_.arguments.push_back(makeArgument(words[index], index));
    } catch (const InputError& error) {
      throw InputError(fmt::format("argument {} ({}) for the {} of {}: {}", index + 1, words[index],
                                   signature_.parameters[index].type, signature_.text(), error.what()));
    }
  }
}

Argument LaunchBuilder::makeArgument(std::string_view word, size_t index) {
  const Parameter& parameter = signature_.parameters[index];
  const auto [givenName, value] = splitArgumentName(word);
  const bool isFromFile = namesBufferFile(value);
  if (parameter.kind == Parameter::Kind::structure || (!isFromFile && !describesBuffer(value))) {
    return parseScalar(value, parameter);
  }
  if (!parameter.takesBuffer()) throw InputError("it takes a number, not a buffer");

  const std::string name = givenName.empty() ? fmt::format("arg{}", index + 1) : std::string(givenName);
  if (hasBuffer(name)) throw InputError(fmt::format("an earlier buffer is also named '{}'", name));
  Buffer buffer = makeBuffer(name, value, random_);
  if (parameter.element) matchPointee(buffer, parameter, isFromFile ? std::optional(value) : std::nullopt);
  return buffer;
}

void LaunchBuilder::matchPointee(Buffer& buffer, const Parameter& parameter, std::optional<std::string_view> file) {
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

void LaunchBuilder::setSymbol(std::string_view name, std::string_view value) {
  const ptx::Variable& variable = findVariable(module_, name);
  if (hasBuffer(variable.name)) throw InputError(fmt::format("an earlier buffer is also named '{}'", name));
  if (!namesBufferFile(value) && !describesBuffer(value)) {
    const Scalar scalar = parseScalar(value, parameterFromPtx(variable));
    return launch_.symbols.push_back(bufferHolding(variable, elementTypeOf(variable), scalar.bytes));
  }
  Buffer buffer = makeBuffer(variable.name, value, random_);
  if (buffer.bytes.size() > variable.bytes) {
    throw InputError(fmt::format("'{}' has {}, but {} has {}", name, counted(variable.bytes, "byte"), layoutOf(buffer),
                                 grouped(buffer.bytes.size())));
  }
  buffer.written = true;
  launch_.symbols.push_back(std::move(buffer));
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
