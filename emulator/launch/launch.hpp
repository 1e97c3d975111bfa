// One description of a launch, which goes unchanged to the emulator and to a GPU.
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "emulator/launch/buffer.hpp"

namespace wc::inline launch {

inline constexpr uint32_t lanesPerWarp = 32;

struct Ptx {
  std::string name;  ///< What error messages call the text: its path, as a rule.
  std::string text;
};

struct Dim3 {
  uint32_t x = 1, y = 1, z = 1;

  uint64_t volume() const { return uint64_t{x} * y * z; }
  /// The coordinates of the `index`th point, x running fastest.
  Dim3 point(uint64_t index) const {
    return {static_cast<uint32_t>(index % x), static_cast<uint32_t>(index / x % y),
            static_cast<uint32_t>(index / x / y)};
  }
  uint64_t indexOf(const Dim3& point) const { return (uint64_t{point.z} * y + point.y) * x + point.x; }
  bool operator==(const Dim3&) const = default;
};

struct Geometry {
  Dim3 grid, block;
  uint32_t dynamicSharedBytes = 0;
  std::optional<Dim3> cluster;  ///< In blocks. A kernel may also fix its own.

  bool operator==(const Geometry&) const = default;
};

/// A parameter passed by value.
struct Scalar {
  std::vector<std::byte> bytes;

  template <class T>
  static Scalar of(const T& value) {
    Scalar scalar{std::vector<std::byte>(sizeof value)};
    std::memcpy(scalar.bytes.data(), &value, sizeof value);
    return scalar;
  }
};

/// A buffer is passed as its address on the device.
using Argument = std::variant<Scalar, Buffer>;

/// A buffer that is passed as a tensor map over it, which each machine encodes in its own way.
struct TensorArgument {
  size_t argument = 0;
  Scalar map;  ///< A TensorMap, whose address counts from the buffer's start.
};

/// A buffer whose address is a field of a structure that is passed by value.
struct FieldBuffer {
  size_t argument = 0, offset = 0;
  Buffer buffer;
};

struct Launch {
  std::string kernel;  ///< As the PTX names it, so mangled unless it is extern "C".
  Geometry geometry;
  std::vector<Argument> arguments;
  std::vector<Buffer> symbols;  ///< Contents for __constant__ and __device__ variables, by their PTX names.
  std::vector<TensorArgument> tensorMaps;
  std::vector<FieldBuffer> fields;  ///< In the order of their arguments.

  /// The argument or symbol of that name. Throws InputError, listing the names, if there is none.
  Buffer& buffer(std::string_view name);
  const Buffer& buffer(std::string_view name) const;
};

/// The launch's buffers and then its symbols.
std::vector<const Buffer*> buffersOf(const Launch& launch);

}  // namespace wc::inline launch
