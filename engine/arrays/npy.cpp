#include "engine/arrays/npy.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <set>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/input.hpp"

namespace wc::engine {
namespace {

constexpr std::string_view npyMagic = "\x93NUMPY";
constexpr size_t mostNpyDimensions = 64;  // As in NumPy 2.

struct NpyType {
  std::string_view code;
  ElementType type;
  uint32_t parts = 1;
};

// The first row of a type is the one that is written.
constexpr NpyType npyTypes[] = {{"i1", ElementType::i8},  {"i2", ElementType::i16},    {"i4", ElementType::i32},
                                {"i8", ElementType::i64}, {"u1", ElementType::u8},     {"u2", ElementType::u16},
                                {"u4", ElementType::u32}, {"u8", ElementType::u64},    {"f2", ElementType::f16},
                                {"f4", ElementType::f32}, {"f8", ElementType::f64},    {"V2", ElementType::bf16},
                                {"b1", ElementType::u8},  {"c8", ElementType::f32, 2}, {"c16", ElementType::f64, 2}};

struct NpyHeader {
  NpyType element;
  bool bigEndian = false, fortranOrder = false;
  std::vector<uint64_t> shape;
};

/// Reads the Python literal `{'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), }`.
class NpyHeaderParser {
 public:
  explicit NpyHeaderParser(std::string_view text) : rest_(text) {}

  NpyHeader parse() {
    std::set<std::string_view> keys;
    expect("{");
    while (!accept("}")) {
      const std::string_view key = *keys.insert(string()).first;
      expect(":");
      if (key == "descr") {
        parseType();
      } else if (key == "fortran_order") {
        header_.fortranOrder = accept("True");
        if (!header_.fortranOrder) expect("False");
      } else if (key == "shape") {
        parseShape();
      } else {
        throw InputError("its header has a key other than 'descr', 'fortran_order' and 'shape'");
      }
      if (!at("}")) expect(",");
    }
    if (keys.size() != 3) throw InputError("its header lacks 'descr', 'fortran_order' or 'shape'");
    return header_;
  }

 private:
  bool at(std::string_view text) {
    rest_.remove_prefix(std::min(rest_.size(), rest_.find_first_not_of(" \t\r\n")));
    return rest_.starts_with(text);
  }

  bool accept(std::string_view text) {
    if (!at(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  void expect(std::string_view text) {
    if (!accept(text)) throw InputError(fmt::format("its header is damaged: {} is missing", text));
  }

  std::string_view string() {
    const std::string_view mark = at("\"") ? "\"" : "'";
    expect(mark);
    const std::string_view text = rest_.substr(0, rest_.find(mark));
    rest_.remove_prefix(text.size());
    expect(mark);
    return text;
  }

  void parseType() {
    if (at("[")) throw InputError("it holds records; save each field as an array of its own");
    std::string_view code = string();
    header_.bigEndian = code.starts_with('>');
    if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
    const auto* row = std::ranges::find(npyTypes, code, &NpyType::code);
    if (row == std::end(npyTypes)) {
      const auto unprintable = std::ranges::find_if(code, [](char c) { return c < ' ' || c > '~'; });
      throw InputError(fmt::format("its dtype '{:.20}' is no integer, float, complex or boolean type that a GPU has",
                                   code.substr(0, unprintable - code.begin())));
    }
    header_.element = *row;
  }

  void parseShape() {
    header_.shape.clear();
    expect("(");
    while (!accept(")")) {
      uint64_t extent = 0;
      const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), extent);
      if (error != std::errc()) throw InputError("its header is damaged: the shape is not made of sizes");
      if (header_.shape.size() == mostNpyDimensions) {
        throw InputError(fmt::format("it has more than {} dimensions", mostNpyDimensions));
      }
      header_.shape.push_back(extent);
      rest_.remove_prefix(end - rest_.data());
      accept("L");  // From Python 2.
      if (!at(")")) expect(",");
    }
  }

  std::string_view rest_;
  NpyHeader header_;
};

/// Leaves `contents` at the data.
std::string_view takeNpyHeader(std::string_view& contents) {
  if (!contents.starts_with(npyMagic)) throw InputError("it is not a .npy file, as numpy.save writes them");
  const auto take = [&](size_t count) {
    if (contents.size() < count) throw InputError("it ends inside its header");
    const std::string_view taken = contents.substr(0, count);
    contents.remove_prefix(count);
    return taken;
  };
  const int version = static_cast<uint8_t>(take(npyMagic.size() + 2)[npyMagic.size()]);
  if (version < 1 || version > 3) throw InputError(fmt::format("it has .npy version {}, and we read 1 to 3", version));
  const std::string_view lengthBytes = take(version == 1 ? 2 : 4);
  uint32_t length = 0;
  std::memcpy(&length, lengthBytes.data(), lengthBytes.size());
  return take(length);
}

void checkNpySize(const NpyHeader& header, size_t dataBytes) {
  uint64_t bytes = bytesOf(header.element.type) * header.element.parts;
  bool overflows = false;
  for (const uint64_t extent : header.shape) overflows |= __builtin_mul_overflow(bytes, extent, &bytes);
  if (overflows) throw InputError(fmt::format("its shape ({}) is too large", fmt::join(header.shape, ", ")));
  // More is allowed: NumPy reads the first of several arrays that were saved to one open file.
  if (dataBytes < bytes) {
    throw InputError(fmt::format("it is cut short: its shape ({}) needs {} bytes of data, but it has {}",
                                 fmt::join(header.shape, ", "), bytes, dataBytes));
  }
}

/// Walks the buffer in row-major order while an odometer follows along in the column-major data.
void copyFromFortranOrder(const char* data, const std::vector<uint64_t>& shape, size_t itemBytes, Bytes& bytes) {
  std::vector<uint64_t> strides(shape.size(), itemBytes), index(shape.size());
  for (size_t axis = 1; axis < shape.size(); ++axis) strides[axis] = strides[axis - 1] * shape[axis - 1];
  for (size_t to = 0, from = 0; to < bytes.size(); to += itemBytes) {
    std::memcpy(&bytes[to], data + from, itemBytes);
    for (size_t axis = shape.size(); axis-- > 0;) {
      from += strides[axis];
      if (++index[axis] < shape[axis]) break;
      from -= strides[axis] * shape[axis];
      index[axis] = 0;
    }
  }
}

Buffer bufferFromNpy(std::string_view contents) {
  const NpyHeader header = NpyHeaderParser(takeNpyHeader(contents)).parse();
  checkNpySize(header, contents.size());

  std::vector<uint64_t> shape = header.shape;
  if (header.element.parts > 1) shape.push_back(header.element.parts);
  Buffer buffer = Buffer::unwritten("", header.element.type, std::move(shape));
  buffer.written = true;
  const size_t width = bytesOf(buffer.type);
  if (header.fortranOrder) {
    copyFromFortranOrder(contents.data(), header.shape, width * header.element.parts, buffer.bytes);
  } else if (!buffer.bytes.empty()) {
    std::memcpy(buffer.bytes.data(), contents.data(), buffer.bytes.size());
  }
  if (header.bigEndian) {
    for (size_t at = 0; at < buffer.bytes.size(); at += width)
      std::reverse(&buffer.bytes[at], &buffer.bytes[at] + width);
  }
  return buffer;
}

}  // namespace

Buffer parseNpy(std::string_view contents, std::string_view path) {
  return inContext(fmt::format("cannot read '{}'", path), [&] { return bufferFromNpy(contents); });
}

Buffer loadNpy(const std::string& path) { return parseNpy(FileView(path).bytes(), path); }

std::string npyHeaderOf(const Buffer& buffer) {
  if (buffer.shape.size() > mostNpyDimensions) {
    throw InputError(fmt::format("buffer '{}' has more than {} dimensions", buffer.name, mostNpyDimensions));
  }
  const auto* row = std::ranges::find(npyTypes, buffer.type, &NpyType::type);
  std::string dictionary = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                       bytesOf(buffer.type) == 1 ? '|' : '<', row->code, fmt::join(buffer.shape, ", "),
                                       buffer.shape.size() == 1 ? "," : "");
  constexpr size_t preambleBytes = npyMagic.size() + 4, dataAlignment = 64;
  dictionary.append(dataAlignment - 1 - (preambleBytes + dictionary.size()) % dataAlignment, ' ');
  dictionary += '\n';
  const std::string versionAndLength{1, 0, static_cast<char>(dictionary.size() % 256),
                                     static_cast<char>(dictionary.size() / 256)};
  return std::string(npyMagic) + versionAndLength + dictionary;
}

void saveNpy(const std::string& path, const Buffer& buffer) {
  writeFile(path, {npyHeaderOf(buffer), {reinterpret_cast<const char*>(buffer.bytes.data()), buffer.bytes.size()}});
}

}  // namespace wc::engine
