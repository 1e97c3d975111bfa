// What a kernel takes. Types come from its mangled name; without one, the PTX tells little more than their widths.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "emulator/launch/buffer.hpp"
#include "emulator/ptx/module.hpp"

namespace wc::engine {

struct Parameter {
  enum class Kind : uint8_t {
    number,  ///< Of type `element`; several of them for a type such as float4.
    boolean,
    pointer,    ///< To `element`, if that is known.
    word,       ///< An integer of either sign: an enum, or whatever has no mangled name. Eight bytes may be a pointer.
    bits,       ///< As a word, but it may also be a float.
    structure,  ///< Of unknown layout.
  };

  Kind kind = Kind::word;
  std::string type;  ///< As it is shown: "float const*", ".u64".
  uint64_t bytes = 0;
  std::optional<ElementType> element;
  /// A pointer such as char* or uint4*, through which kernels move data of any type.
  bool pointsToRawBytes = false;

  bool takesBuffer() const {
    return kind == Kind::pointer || ((kind == Kind::word || kind == Kind::bits) && bytes == sizeof(uint64_t));
  }
  /// Where the PTX gives only a width, the number that is passed says the rest.
  ElementType typeFor(bool isFloat, bool isNegative) const;
};

struct Signature {
  std::string name;
  std::vector<Parameter> parameters;

  /// "scale(float*, float, int)"
  std::string text() const;
};

Signature signatureOf(const ptx::Function& kernel);

/// Of a C++ type that is one number, such as "unsigned int".
std::optional<ElementType> elementTypeInSource(std::string_view type);

/// What the PTX alone says of a parameter or a variable.
Parameter parameterFromPtx(const ptx::Variable& variable);

}  // namespace wc::engine
