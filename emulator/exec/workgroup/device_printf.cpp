#include "emulator/exec/workgroup/device_printf.hpp"

#include <algorithm>
#include <bit>
#include <cstdio>
#include <string_view>

#include "emulator/exec/program/layout.hpp"

namespace wc::exec {
namespace {

class PrintfCall {
 public:
  PrintfCall(const PrintfMemory& memory, std::string_view format, uint64_t arguments, std::string& printed)
      : memory_(memory), rest_(format), arguments_(arguments), printed_(printed) {}

  int32_t print() {
    while (!rest_.empty() && printed_.size() < maxPrintedBytes) {
      const size_t plain = std::min(rest_.find('%'), rest_.size());
      printed_ += rest_.substr(0, plain);
      rest_.remove_prefix(plain);
      if (!rest_.empty()) convert();
    }
    return used_;
  }

 private:
  static constexpr int maxField = 4096;

  std::string_view takeAny(std::string_view characters) {
    const std::string_view taken = rest_.substr(0, rest_.find_first_not_of(characters));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  bool take(char character) {
    const bool found = rest_.starts_with(character);
    if (found) rest_.remove_prefix(1);
    return found;
  }

  uint64_t nextArgument(uint32_t bytes) {
    arguments_ = alignUp(arguments_, bytes) + bytes;
    ++used_;
    return memory_.read(arguments_ - bytes, bytes);
  }

  int takeNumber() {
    if (take('*')) return std::clamp(static_cast<int32_t>(nextArgument(4)), -maxField, maxField);
    int number = 0;
    for (const char digit : takeAny("0123456789")) number = std::min(10 * number + (digit - '0'), maxField);
    return number;
  }

  /// The host's printf does the work, from a specification that is rebuilt here out of known characters.
  void convert() {
    const std::string_view start = rest_;
    take('%');
    std::string specification = "%" + std::string(takeAny("-+ #0")) + "*.*";
    const int width = takeNumber();
    const int precision = take('.') ? takeNumber() : -1;
    const std::string_view size = takeAny("hlzjt");
    const char conversion = rest_.empty() ? '\0' : rest_.front();
    take(conversion);

    const auto emit = [&](std::string_view suffix, auto value) {
      specification += suffix;
      const size_t end = printed_.size();
      const int length = std::max(0, std::snprintf(nullptr, 0, specification.c_str(), width, precision, value));
      printed_.resize(end + length);
      std::snprintf(&printed_[end], length + 1, specification.c_str(), width, precision, value);
    };
    const auto isOneOf = [&](std::string_view set) { return set.find(conversion) != std::string_view::npos; };
    const std::string letter(1, conversion);
    if (conversion == '%') {
      printed_ += '%';
    } else if (isOneOf("diouxX") && size.find_first_of("lzjt") != std::string_view::npos) {
      emit("ll" + letter, static_cast<long long>(nextArgument(8)));
    } else if (isOneOf("diouxXc")) {
      emit(std::string(conversion == 'c' ? "" : size.substr(0, 2)) + letter, static_cast<int>(nextArgument(4)));
    } else if (isOneOf("eEfFgGaA")) {
      emit(letter, std::bit_cast<double>(nextArgument(8)));
    } else if (conversion == 'p') {
      emit(letter, reinterpret_cast<void*>(nextArgument(8)));
    } else if (conversion == 's') {
      const uint64_t address = nextArgument(8);
      emit(letter,
           (address == 0 ? "(null)" : memory_.text(address, precision < 0 ? maxPrintedBytes : precision)).c_str());
    } else {
      printed_ += start.substr(0, start.size() - rest_.size());
    }
  }

  const PrintfMemory& memory_;
  std::string_view rest_;
  uint64_t arguments_;
  std::string& printed_;
  int32_t used_ = 0;
};

}  // namespace

std::string PrintfMemory::text(uint64_t address, size_t most) const {
  std::string characters;
  while (characters.size() < most) {
    const auto character = static_cast<char>(read(address++, 1));
    if (character == '\0') break;
    characters += character;
  }
  return characters;
}

int32_t devicePrintf(const PrintfMemory& memory, uint64_t format, uint64_t arguments, std::string& printed) {
  if (format == 0) return -1;
  return PrintfCall(memory, memory.text(format), arguments, printed).print();
}

}  // namespace wc::exec
