// Values as bytes and back. Both ends come from one build and run on one machine, so plain values go as they are.
#pragma once

#include <cstring>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>

#include "base/errors.hpp"
#include "engine/channel/members.hpp"
#include "engine/results/result.hpp"

namespace wc::engine {

/// What means nothing to another process, or never arises in a program under the emulator, is left as it starts.
template <class Value>
inline constexpr bool staysBehind =
    std::is_pointer_v<Value> || std::is_empty_v<Value> || std::is_same_v<Value, DeviceResult>;
template <class Signature>
inline constexpr bool staysBehind<std::function<Signature>> = true;

struct Encoder {
  std::string bytes;

  void move(const void* value, size_t size) { bytes.append(static_cast<const char*>(value), size); }
  void expect(size_t /*size*/) const {}
};

struct Decoder {
  std::string_view bytes;

  void move(void* value, size_t size) {
    expect(size);
    std::memcpy(value, bytes.data(), size);
    bytes.remove_prefix(size);
  }
  void expect(size_t size) const {
    if (size > bytes.size()) throw Error("a message from the program is damaged; did it overwrite memory?");
  }
};

template <class Variant, size_t... Indices>
void emplaceAt(Variant& variant, size_t index, std::index_sequence<Indices...> /*all*/) {
  ((index == Indices ? void(variant.template emplace<Indices>()) : void()), ...);
}

/// Writes the value with an Encoder, which changes nothing, and fills it in with a Decoder.
template <class Coder, class Value>
void serialize(Coder& coder, Value& value) {
  [[maybe_unused]] const auto agreed = [&](auto ours) {
    coder.move(&ours, sizeof ours);
    return ours;
  };
  if constexpr (staysBehind<Value>) {
    return;
  } else if constexpr (std::is_trivially_copyable_v<Value>) {
    coder.move(&value, sizeof value);
  } else if constexpr (requires { value.resize(0); }) {
    const size_t size = agreed(value.size());
    coder.expect(size);
    if (size != value.size()) value.resize(size);
    if constexpr (std::is_same_v<Value, std::string>) {
      coder.move(value.data(), size);
    } else {
      for (auto& element : value) serialize(coder, element);
    }
  } else if constexpr (requires { value.has_value(); }) {
    if (agreed(uint8_t{value.has_value()}) != 0) serialize(coder, value ? *value : value.emplace());
  } else if constexpr (requires { value.index(); }) {
    const size_t index = agreed(value.index());
    if (index != value.index()) emplaceAt(value, index, std::make_index_sequence<std::variant_size_v<Value>>());
    std::visit([&](auto& held) { serialize(coder, held); }, value);
  } else {
    visitMembers(value, [&](auto&... members) { (serialize(coder, members), ...); });
  }
}

template <class Value>
std::string encode(const Value& value) {
  Encoder encoder;
  serialize(encoder, const_cast<Value&>(value));
  return std::move(encoder.bytes);
}

/// Throws Error if the bytes end too soon.
template <class Value>
Value decode(std::string_view bytes) {
  Decoder decoder{bytes};
  Value value{};
  serialize(decoder, value);
  return value;
}

}  // namespace wc::engine
