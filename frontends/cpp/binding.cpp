#include "frontends/cpp/binding.hpp"

#include <set>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "engine/arguments/names.hpp"
#include "engine/arguments/signature.hpp"
#include "engine/arrays/elements.hpp"
#include "frontends/cpp/passed.hpp"

namespace warpcount::detail {
namespace {

using wc::ElementType;
using Kind = wc::engine::Parameter::Kind;

uint32_t narrowed(std::string_view what, std::integral auto value) {
  if (!std::in_range<uint32_t>(value)) throw wc::InputError(fmt::format("{} cannot be {}", what, value));
  return static_cast<uint32_t>(value);
}

wc::Dim3 extentsOf(std::string_view what, const Dim3& extents) {
  return {narrowed(what, extents.x), narrowed(what, extents.y), narrowed(what, extents.z)};
}

/// Where the PTX gives only a width, the number itself says the rest.
ElementType typeForNumber(const wc::engine::Parameter& parameter, wc::engine::Number value, ElementType given) {
  if (parameter.kind == Kind::pointer) throw wc::InputError("it takes input(), output(), inOut() or nullptr");
  if (parameter.kind == Kind::structure || (parameter.element && bytesOf(*parameter.element) != parameter.bytes)) {
    throw wc::InputError(fmt::format("it has {} bytes and is no single number; use byValue()", parameter.bytes));
  }
  if (parameter.element) return *parameter.element;
  const bool asFloat = isFloat(given) && parameter.kind == Kind::bits && parameter.bytes > 1;
  return *wc::elementTypeNamed(fmt::format("{}{}", asFloat ? 'f' : value < 0 ? 'i' : 'u', 8 * parameter.bytes));
}

wc::Scalar scalarFor(const wc::engine::Parameter& parameter, const Passed& passed) {
  const std::optional<ElementType> given = passed.type();
  if (passed.use == Use::bytes || !given) {
    if (passed.copy.size() == parameter.bytes) return {{passed.copy.begin(), passed.copy.end()}};
    throw wc::InputError(
        fmt::format("it has {}, but the value has {}", wc::counted(parameter.bytes, "byte"), passed.copy.size()));
  }
  const wc::engine::Number value = wc::engine::loadElement(*given, passed.copy.data());
  const ElementType type = typeForNumber(parameter, value, *given);
  const bool isBoolean = parameter.kind == Kind::boolean;
  if (isBoolean ? value != 0 && value != 1 : !wc::engine::fits(value, type)) {
    throw wc::InputError(fmt::format("{} is not {}", wc::engine::formatElement(*given, value),
                                     isBoolean ? "true or false" : wc::engine::rangeOf(type)));
  }
  wc::Scalar scalar{std::vector<std::byte>(parameter.bytes)};
  wc::engine::storeElement(type, scalar.bytes.data(), value);
  return scalar;
}

wc::Buffer bufferOf(std::string name, const Passed& passed) {
  const std::optional<ElementType> type = passed.type();
  std::vector<uint64_t> shape = {passed.view.columns};
  if (passed.view.rows != 1) shape.insert(shape.begin(), passed.view.rows);
  if (!type) shape.push_back(passed.view.elementBytes);
  return {std::move(name), type.value_or(ElementType::u8), std::move(shape), passed.contents(),
          passed.use != Use::output};
}

void checkElements(const wc::engine::Parameter& parameter, const Passed& passed) {
  const std::optional<ElementType> given = passed.type(), wanted = parameter.element;
  if (!given || !wanted || parameter.pointsToRawBytes || wc::engine::servesAs(*given, *wanted)) return;
  // C++20 has no 16-bit float, so callers keep them in integers.
  if (bytesOf(*given) == 2 && bytesOf(*wanted) == 2) return;
  throw wc::InputError(fmt::format("it takes a buffer of {}, not of {}", nameOf(*wanted), nameOf(*given)));
}

wc::Argument bindArgument(const wc::engine::Parameter& parameter, const Passed& passed, size_t index) {
  if (!passed.isBuffer()) return scalarFor(parameter, passed);
  if (!parameter.takesBuffer()) throw wc::InputError("it takes a value, not a buffer");
  checkElements(parameter, passed);
  return bufferOf(fmt::format("arg{}", index + 1), passed);
}

wc::Buffer bindVariable(const wc::ptx::Variable& variable, const Passed& passed) {
  const wc::engine::Parameter parameter = wc::engine::parameterFromPtx(variable);
  if (!passed.isBuffer()) {
    const wc::Scalar scalar = scalarFor(parameter, passed);
    return {variable.name, ElementType::u8, {scalar.bytes.size()}, {scalar.bytes.begin(), scalar.bytes.end()}};
  }
  checkElements(parameter, passed);
  wc::Buffer buffer = bufferOf(variable.name, passed);
  if (buffer.bytes.size() <= variable.bytes) return buffer;
  throw wc::InputError(fmt::format("it has {}, but the buffer has {}", wc::counted(variable.bytes, "byte"),
                                   wc::grouped(buffer.bytes.size())));
}

void bindArguments(const wc::engine::Signature& signature, const std::vector<Argument>& arguments, wc::Launch& bound) {
  if (arguments.size() != signature.parameters.size()) {
    throw wc::InputError(fmt::format("{} takes {}, but the launch has {}", signature.text(),
                                     wc::counted(signature.parameters.size(), "argument"), arguments.size()));
  }
  std::set<const void*> outputs;
  for (size_t index = 0; index < arguments.size(); ++index) {
    const wc::engine::Parameter& parameter = signature.parameters[index];
    const Passed& passed = Access::passed(arguments[index]);
    try {
      if (passed.isWritten() && passed.view.rows * passed.view.columns > 0 &&
          !outputs.insert(passed.view.data).second) {
        throw wc::InputError("an earlier output is the same memory, but each argument gets a buffer of its own");
      }
      bound.arguments.push_back(bindArgument(parameter, passed, index));
    } catch (const wc::InputError& error) {
      throw wc::InputError(
          fmt::format("argument {}, the {} of {}: {}", index + 1, parameter.type, signature.text(), error.what()));
    }
  }
}

void bindVariables(const wc::ptx::Module& module, const std::map<std::string, Argument>& variables, wc::Launch& bound) {
  std::set<const wc::ptx::Variable*> seen;
  for (const auto& [name, argument] : variables) {
    const wc::ptx::Variable& variable = wc::engine::findVariable(module, name);
    try {
      if (!seen.insert(&variable).second) throw wc::InputError("the launch has it under another name too");
      bound.symbols.push_back(bindVariable(variable, Access::passed(argument)));
    } catch (const wc::InputError& error) {
      throw wc::InputError(fmt::format("variable '{}': {}", name, error.what()));
    }
  }
}

}  // namespace

wc::Launch bindLaunch(const wc::ptx::Module& module, const Launch& launch) {
  const wc::ptx::Function& kernel = wc::engine::findKernel(module, launch.kernel, "Launch::kernel");
  wc::Launch bound{kernel.name,
                   {extentsOf("a grid's extent", launch.grid), extentsOf("a block's extent", launch.block),
                    narrowed("sharedBytes", launch.sharedBytes)}};
  bindArguments(wc::engine::signatureOf(kernel), launch.arguments, bound);
  bindVariables(module, launch.variables, bound);
  return bound;
}

void deliverOutputs(const wc::Launch& bound, const Launch& launch) {
  for (size_t index = 0; index < launch.arguments.size(); ++index) {
    const Passed& passed = Access::passed(launch.arguments[index]);
    if (passed.isWritten()) passed.deliver(std::get<wc::Buffer>(bound.arguments[index]).bytes);
  }
  auto symbol = bound.symbols.begin();
  for (const auto& variable : launch.variables) {
    const Passed& passed = Access::passed(variable.second);
    if (passed.isWritten()) passed.deliver(symbol->bytes);
    ++symbol;
  }
}

}  // namespace warpcount::detail
