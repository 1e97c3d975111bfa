// Values as bytes and back. Both ends come from one build and run on one machine, so plain values go as they are.
#pragma once

#include <cstddef>
#include <cstring>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>

#include "base/errors.hpp"
#include "engine/results/result.hpp"

namespace wc::engine {

/// Stands for the initializer of any member.
struct AnyInitializer {
  template <class Member>
  operator Member() const;
};

/// As many as the structure takes initializers.
template <class Structure, class... Initializers>
constexpr size_t memberCount() {
  if constexpr (requires { Structure{Initializers()..., AnyInitializer()}; }) {
    return memberCount<Structure, Initializers..., AnyInitializer>();
  } else {
    return sizeof...(Initializers);
  }
}

/// Calls `visit(members...)` for a plain structure, so that nobody must keep a list of them. C++20 has no binding of
/// any length, so each has a row.
template <class Structure, class Visit>
void visitMembers(Structure& structure, Visit visit) {
  constexpr size_t count = memberCount<Structure>();
  static_assert(count >= 1 && count <= 26);
#define WARPCOUNT_BIND(length, ...)  \
  if constexpr (count == (length)) { \
    auto& [__VA_ARGS__] = structure; \
    visit(__VA_ARGS__);              \
  }
  WARPCOUNT_BIND(1, a)
  WARPCOUNT_BIND(2, a, b)
  WARPCOUNT_BIND(3, a, b, c)
  WARPCOUNT_BIND(4, a, b, c, d)
  WARPCOUNT_BIND(5, a, b, c, d, e)
  WARPCOUNT_BIND(6, a, b, c, d, e, f)
  WARPCOUNT_BIND(7, a, b, c, d, e, f, g)
  WARPCOUNT_BIND(8, a, b, c, d, e, f, g, h)
  WARPCOUNT_BIND(9, a, b, c, d, e, f, g, h, i)
  WARPCOUNT_BIND(10, a, b, c, d, e, f, g, h, i, j)
  WARPCOUNT_BIND(11, a, b, c, d, e, f, g, h, i, j, k)
  WARPCOUNT_BIND(12, a, b, c, d, e, f, g, h, i, j, k, l)
  WARPCOUNT_BIND(13, a, b, c, d, e, f, g, h, i, j, k, l, m)
  WARPCOUNT_BIND(14, a, b, c, d, e, f, g, h, i, j, k, l, m, n)
  WARPCOUNT_BIND(15, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o)
  WARPCOUNT_BIND(16, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
  WARPCOUNT_BIND(17, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q)
  WARPCOUNT_BIND(18, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r)
  WARPCOUNT_BIND(19, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s)
  WARPCOUNT_BIND(20, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t)
  WARPCOUNT_BIND(21, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u)
  WARPCOUNT_BIND(22, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v)
  WARPCOUNT_BIND(23, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w)
  WARPCOUNT_BIND(24, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x)
  WARPCOUNT_BIND(25, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y)
  WARPCOUNT_BIND(26, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z)
#undef WARPCOUNT_BIND
}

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
