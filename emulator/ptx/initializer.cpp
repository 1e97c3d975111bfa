#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include <fmt/format.h>

#include "emulator/ptx/bounds.hpp"
#include "emulator/ptx/constant.hpp"
#include "emulator/ptx/declaration.hpp"

namespace wc::ptx {
namespace {

class InitializerParser {
 public:
  InitializerParser(Lexer& lexer, std::vector<uint64_t> extents, uint64_t room, Variable& variable)
      : lexer_(lexer), extents_(std::move(extents)), strides_(extents_.size()), room_(room), variable_(variable) {
    uint64_t stride = bytesOf(variable.type);
    for (size_t level = extents_.size(); level-- > 0; stride *= extents_[level]) strides_[level] = stride;
  }

  std::vector<Token> parse() {
    value(0, 0);
    return std::move(names_);
  }

 private:
  void value(size_t level, uint64_t offset) {
    if (level == extents_.size()) return element(offset);
    lexer_.expect("{");
    uint64_t count = 0;
    if (!lexer_.at("}")) {
      const uint64_t most = extents_[level] != 0 ? extents_[level] : bounds::variableBytes / strides_[level];
      do {
        if (count == most) {
          lexer_.fail(lexer_.peek().position,
                      fmt::format("too many values: {} has room for {} here", quote(variable_.name), most));
        }
        value(level + 1, offset + count++ * strides_[level]);
      } while (lexer_.accept(","));
    }
    lexer_.expect("}");
    if (extents_[level] == 0) variable_.bytes = count * strides_[level];
  }

  bool atAddress() const { return lexer_.at(Token::Kind::word) && !atConstant(lexer_); }

  void element(uint64_t offset) {
    const Position position = lexer_.peek().position;
    if (atAddress()) return wholeAddress(offset);
    const Constant constant = parseConstant(lexer_);
    if (!lexer_.accept("(")) return store(offset, bitsOf(constant, position), position);

    // A mask picks one byte: 0xFF00(name + 4).
    const int byte = std::countr_zero(constant.bits) / 8 % 8;
    if (constant.isFloat() || constant.bits != uint64_t{0xff} << 8 * byte) {
      lexer_.fail(position, "a mask must cover exactly one byte, as 0xFF00 does");
    }
    if (atAddress()) {
      const auto [name, relocation] = address(offset);
      add(name, relocation, byte);
    } else {
      store(offset, static_cast<uint64_t>(parseInteger(lexer_)) >> 8 * byte & 0xff, position);
    }
    lexer_.expect(")");
  }

  void wholeAddress(uint64_t offset) {
    auto [name, relocation] = address(offset);
    const uint32_t bytes = bytesOf(variable_.type);
    if (bytes == 8) return add(name, relocation, std::nullopt);
    if (bytes != 4) lexer_.fail(name.position, "an address needs a type of 32 or 64 bits, or a mask");
    for (uint8_t byte = 0; byte < 4; ++byte, ++relocation.offset) add(name, relocation, byte);
  }

  std::pair<Token, Relocation> address(uint64_t offset) {
    Token name = lexer_.next();
    Relocation relocation{.offset = offset};
    if (name.text == "generic" && lexer_.accept("(")) {
      relocation.generic = true;
      name = lexer_.expect(Token::Kind::word, "a name");
      lexer_.expect(")");
    }
    relocation.addend = parseOffset(lexer_);
    return {name, relocation};
  }

  void add(const Token& name, Relocation relocation, std::optional<uint8_t> byte) {
    relocation.byte = byte;
    variable_.relocations.push_back(relocation);
    names_.push_back(name);
  }

  uint64_t bitsOf(Constant constant, Position position) const {
    const Type type = variable_.type;
    if (type == Type::f64 || (type == Type::b64 && constant.isFloat())) {
      return std::bit_cast<uint64_t>(constant.asDouble());
    }
    if (type == Type::f32 || (type == Type::b32 && constant.isFloat())) {
      if (constant.kind == Constant::Kind::float32) return constant.bits;
      return std::bit_cast<uint32_t>(static_cast<float>(constant.asDouble()));
    }
    if (constant.isFloat()) lexer_.fail(position, fmt::format("a .{} is initialized with an integer", nameOf(type)));
    return constant.bits;
  }

  void store(uint64_t offset, uint64_t bits, Position position) {
    const uint32_t bytes = bytesOf(variable_.type);
    if (offset + bytes > room_) {
      lexer_.fail(position, fmt::format("initializers may fill at most {} MiB", bounds::initializedBytes >> 20));
    }
    variable_.initial.resize(offset + bytes);
    std::memcpy(variable_.initial.data() + offset, &bits, std::min<size_t>(bytes, sizeof bits));
  }

  Lexer& lexer_;
  std::vector<uint64_t> extents_, strides_;
  uint64_t room_;
  Variable& variable_;
  std::vector<Token> names_;
};

}  // namespace

std::vector<Token> parseInitializer(Lexer& lexer, const Specifiers& specifiers, const Declarator& declarator,
                                    uint64_t room, Variable& variable) {
  if (variable.space != Space::global && variable.space != Space::constant) {
    lexer.fail(declarator.name.position, "only .global and .const variables can have an initial value");
  }
  if (variable.type == Type::opaque) {
    lexer.skipBalanced("{", "}");
    return {};
  }
  std::vector<uint64_t> extents = declarator.extents;
  if (specifiers.components > 1) extents.push_back(specifiers.components);
  return InitializerParser(lexer, std::move(extents), room, variable).parse();
}

}  // namespace wc::ptx
