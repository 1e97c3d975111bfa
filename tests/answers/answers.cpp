#include "tests/answers/answers.hpp"

#include <ctime>
#include <sstream>

#include <fmt/core.h>
#include <zstd.h>

#include "base/errors.hpp"
#include "base/files.hpp"

namespace wc::test {
namespace {

constexpr std::string_view answersFormat = "warpcount answers 1";

std::string decompressFile(const std::string& path) {
  const std::string packed = readFile(path);
  const auto size = ZSTD_getFrameContentSize(packed.data(), packed.size());
  if (size >= ZSTD_CONTENTSIZE_ERROR) throw InputError(path + " is not a zstd file");
  std::string text(size, '\0');
  if (ZSTD_decompress(text.data(), text.size(), packed.data(), packed.size()) != size) {
    throw InputError(path + " is damaged");
  }
  return text;
}

}  // namespace

GpuAnswers GpuAnswers::from(const GpuInfo& info) {
  const std::time_t now = std::time(nullptr);
  char today[16];
  std::strftime(today, sizeof today, "%F", std::gmtime(&now));
  return {info.name, info.driver, today};
}

GpuAnswers GpuAnswers::read(const std::string& path) {
  std::istringstream text(decompressFile(path));
  GpuAnswers answers;
  std::string format;
  for (std::string* line : {&format, &answers.gpu, &answers.driver, &answers.date}) std::getline(text, *line);
  if (format != answersFormat) throw InputError(fmt::format("{} is not in the format '{}'", path, answersFormat));
  const auto take = [&](size_t count) {
    std::string piece(count, '\0');
    if (!text.read(piece.data(), std::streamsize(count))) throw InputError(path + " ends too early");
    return piece;
  };
  for (size_t nameSize = 0, size = 0; (text >> nameSize >> size).ignore();) {
    std::string& answer = answers.bytes[take(nameSize)];
    answer = take(size);
  }
  return answers;
}

void GpuAnswers::write(const std::string& path) const {
  std::string text = fmt::format("{}\n{}\n{}\n{}\n", answersFormat, gpu, driver, date);
  for (const auto& [name, answer] : bytes) {
    text.append(fmt::format("{} {}\n", name.size(), answer.size())).append(name).append(answer);
  }
  const int level = text.size() < (8U << 20) ? 19 : 7;  // The best level takes a second for every few megabytes.
  std::string packed(ZSTD_compressBound(text.size()), '\0');
  packed.resize(ZSTD_compress(packed.data(), packed.size(), text.data(), text.size(), level));
  writeFile(path, packed);
}

const std::string& GpuAnswers::at(const std::string& name) const {
  const auto found = bytes.find(name);
  if (found == bytes.end())
    throw InputError(fmt::format("no answer is recorded for '{}': record again on a GPU", name));
  return found->second;
}

}  // namespace wc::test
