#include "emulator/ptx/constant.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "base/text.hpp"
#include "emulator/ptx/bounds.hpp"

namespace wc::ptx {
namespace {

constexpr auto signedKind = Constant::Kind::signedInteger;
constexpr auto unsignedKind = Constant::Kind::unsignedInteger;

Constant truth(bool value) { return {signedKind, value ? 1U : 0U}; }
Constant fromDouble(double value) { return {Constant::Kind::float64, std::bit_cast<uint64_t>(value)}; }

std::optional<Constant> literalValue(std::string_view text) {
  const char radix = text.size() > 1 && text[0] == '0' ? static_cast<char>(text[1] | ' ') : '\0';
  if (radix == 'f' || radix == 'd') {
    const auto bits = wholeNumber<uint64_t>(text.substr(2), 16);
    if (!bits || text.size() != (radix == 'f' ? 10U : 18U)) return std::nullopt;
    return Constant{radix == 'f' ? Constant::Kind::float32 : Constant::Kind::float64, *bits};
  }
  if (radix != 'x' && text.find_first_of(".eE") != std::string_view::npos) {
    const auto value = wholeNumber<double>(text, std::chars_format::general);
    return value ? std::optional(fromDouble(*value)) : std::nullopt;
  }
  const bool hasSuffix = text.back() == 'U';
  if (hasSuffix) text.remove_suffix(1);
  const auto bits = radix == 'x'   ? wholeNumber<uint64_t>(text.substr(2), 16)
                    : radix == 'b' ? wholeNumber<uint64_t>(text.substr(2), 2)
                                   : wholeNumber<uint64_t>(text, text[0] == '0' ? 8 : 10);
  if (!bits) return std::nullopt;
  return Constant{hasSuffix || *bits >> 63 != 0 ? unsignedKind : signedKind, *bits};
}

Constant takeLiteral(Lexer& lexer, std::string_view what) {
  const Token token = lexer.expect(Token::Kind::number, what);
  const auto value = literalValue(token.text);
  if (!value) lexer.fail(token.position, quote(token.text) + " is not a number that fits in 64 bits");
  return *value;
}

/// As in C. 0 for what is no binary operator.
int precedenceOf(const Token& token) {
  static constexpr std::pair<std::string_view, int> operators[] = {
      {"||", 1}, {"&&", 2}, {"|", 3},  {"^", 4},  {"&", 5}, {"==", 6}, {"!=", 6}, {"<", 7},  {">", 7},
      {"<=", 7}, {">=", 7}, {"<<", 8}, {">>", 8}, {"+", 9}, {"-", 9},  {"*", 10}, {"/", 10}, {"%", 10}};
  for (const auto& [text, precedence] : operators) {
    if (token.text == text) return precedence;
  }
  return 0;
}

template <class T>
std::optional<Constant> comparison(std::string_view op, T a, T b) {
  if (op == "==") return truth(a == b);
  if (op == "!=") return truth(a != b);
  if (op == "<") return truth(a < b);
  if (op == ">") return truth(a > b);
  if (op == "<=") return truth(a <= b);
  if (op == ">=") return truth(a >= b);
  return std::nullopt;
}

std::optional<Constant> foldFloats(std::string_view op, double a, double b) {
  if (op == "+") return fromDouble(a + b);
  if (op == "-") return fromDouble(a - b);
  if (op == "*") return fromDouble(a * b);
  if (op == "/") return fromDouble(a / b);
  return comparison(op, a, b);
}

/// The divisor is not zero.
std::optional<Constant> foldIntegers(std::string_view op, Constant left, Constant right) {
  const uint64_t a = left.bits, b = right.bits;
  const auto signedA = static_cast<int64_t>(a), signedB = static_cast<int64_t>(b);
  const Constant::Kind kind = std::max(left.kind, right.kind);
  if (op == "+") return Constant{kind, a + b};
  if (op == "-") return Constant{kind, a - b};
  if (op == "*") return Constant{kind, a * b};
  if (op == "/" && kind == unsignedKind) return Constant{kind, a / b};
  if (op == "/") return Constant{kind, signedB == -1 ? 0 - a : static_cast<uint64_t>(signedA / signedB)};
  if (op == "%") return Constant{signedKind, a % b};
  if (op == "<<") return Constant{left.kind, b < 64 ? a << b : 0};
  if (op == ">>" && left.kind == unsignedKind) return Constant{left.kind, b < 64 ? a >> b : 0};
  if (op == ">>") return Constant{left.kind, static_cast<uint64_t>(signedA >> std::min<uint64_t>(b, 63))};
  if (op == "&") return Constant{kind, a & b};
  if (op == "|") return Constant{kind, a | b};
  if (op == "^") return Constant{kind, a ^ b};
  if (op == "&&") return truth(a != 0 && b != 0);
  if (op == "||") return truth(a != 0 || b != 0);
  return kind == unsignedKind ? comparison(op, a, b) : comparison(op, signedA, signedB);
}

class ConstantParser {
 public:
  explicit ConstantParser(Lexer& lexer) : lexer_(lexer) {}

  Constant conditional(uint32_t depth) {
    const Constant condition = binary(1, depth);
    if (!lexer_.at("?")) return condition;
    requireInteger(lexer_.next(), condition);
    const Constant yes = conditional(depth + 1);
    lexer_.expect(":");
    const Constant no = conditional(depth + 1);
    Constant result = condition.bits != 0 ? yes : no;
    if (!yes.isFloat() && !no.isFloat()) result.kind = std::max(yes.kind, no.kind);
    return result;
  }

 private:
  void requireInteger(const Token& op, Constant value) const {
    if (value.isFloat()) lexer_.fail(op.position, quote(op.text) + " needs an integer");
  }

  Constant binary(int lowest, uint32_t depth) {
    Constant left = unary(depth);
    while (precedenceOf(lexer_.peek()) >= lowest) {
      const Token op = lexer_.next();
      left = fold(op, left, binary(precedenceOf(op) + 1, depth));
    }
    return left;
  }

  Constant fold(const Token& op, Constant left, Constant right) const {
    const bool floats = left.isFloat() || right.isFloat();
    if (!floats && right.bits == 0 && (op.text == "/" || op.text == "%")) {
      lexer_.fail(op.position, "a constant is divided by zero");
    }
    const auto result =
        floats ? foldFloats(op.text, left.asDouble(), right.asDouble()) : foldIntegers(op.text, left, right);
    if (!result) lexer_.fail(op.position, quote(op.text) + " needs integers");
    return *result;
  }

  Constant unary(uint32_t depth) {
    if (depth > bounds::nesting) {
      lexer_.fail(lexer_.peek().position, fmt::format("an expression may nest at most {} deep", bounds::nesting));
    }
    if (lexer_.accept("WARP_SZ")) return {signedKind, lanesPerWarp};
    if (lexer_.at(Token::Kind::number) || !atConstant(lexer_)) return takeLiteral(lexer_, "a number");
    if (lexer_.accept("(")) return parenthesized(depth + 1);

    const Token op = lexer_.next();
    const Constant value = unary(depth + 1);
    if (op.text == "+") return value;
    if (op.text == "-") return negate(value);
    requireInteger(op, value);
    return op.text == "!" ? truth(value.bits == 0) : Constant{unsignedKind, ~value.bits};
  }

  static Constant negate(Constant value) {
    if (!value.isFloat()) return {value.kind, 0 - value.bits};
    return {value.kind, value.bits ^ uint64_t{1} << (value.kind == Constant::Kind::float32 ? 31 : 63)};
  }

  Constant parenthesized(uint32_t depth) {
    if (!lexer_.at(".s64") && !lexer_.at(".u64")) {
      const Constant value = conditional(depth);
      lexer_.expect(")");
      return value;
    }
    const Token cast = lexer_.next();
    lexer_.expect(")");
    const Constant value = unary(depth);
    requireInteger(cast, value);
    return {cast.text == ".s64" ? signedKind : unsignedKind, value.bits};
  }

  Lexer& lexer_;
};

}  // namespace

double Constant::asDouble() const {
  if (kind == Kind::signedInteger) return static_cast<double>(static_cast<int64_t>(bits));
  if (kind == Kind::unsignedInteger) return static_cast<double>(bits);
  return kind == Kind::float32 ? std::bit_cast<float>(static_cast<uint32_t>(bits)) : std::bit_cast<double>(bits);
}

bool atConstant(const Lexer& lexer) {
  return lexer.at(Token::Kind::number) || lexer.at("WARP_SZ") || lexer.at("-") || lexer.at("+") || lexer.at("(") ||
         lexer.at("~") || lexer.at("!");
}

Constant parseConstant(Lexer& lexer) { return ConstantParser(lexer).conditional(0); }

int64_t parseInteger(Lexer& lexer) {
  const Position position = lexer.peek().position;
  const Constant value = parseConstant(lexer);
  if (value.isFloat()) lexer.fail(position, "expected an integer, but found a floating-point number");
  return static_cast<int64_t>(value.bits);
}

int64_t parseOffset(Lexer& lexer) { return lexer.accept("+") || lexer.at("-") ? parseInteger(lexer) : 0; }

uint64_t parseLiteral(Lexer& lexer, std::string_view what, uint64_t most) {
  const Position position = lexer.peek().position;
  const Constant value = takeLiteral(lexer, what);
  if (value.isFloat() || value.bits > most) {
    lexer.fail(position, fmt::format("{} must be an integer of at most {}", what, most));
  }
  return value.bits;
}

}  // namespace wc::ptx
