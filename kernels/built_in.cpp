#include "kernels/built_in.hpp"

#include <utility>

#include <fmt/format.h>

#include "base/errors.hpp"

namespace wc::kernels {
namespace {

const EmbeddedFile& ptxFile(std::string_view stem) {
  const EmbeddedFile* file = findEmbedded(kernelFiles(), fmt::format("kernels/ptx/{}.ptx", stem));
  if (file == nullptr) throw InputError(fmt::format("no built-in kernel file is named '{}'", stem));
  return *file;
}

}  // namespace

Ptx builtInPtx(std::string_view stem) {
  const EmbeddedFile& file = ptxFile(stem);
  return {std::string(file.name), std::string(file.text)};
}

KernelSource builtInSource(std::string_view stem) {
  // cmake/GeneratePtx.cmake lists the .cu file first, as "// sha256 HASH PATH".
  constexpr std::string_view marker = "// sha256 ";
  constexpr size_t hashDigits = 64;
  const std::string_view text = ptxFile(stem).text;
  return {fmt::format("kernels/cuda/{}.cu", stem),
          std::string(text.substr(text.find(marker) + marker.size(), hashDigits))};
}

Buffer zeroedInput(std::string name, ElementType type, std::vector<uint64_t> shape) {
  Buffer input = Buffer::unwritten(std::move(name), type, std::move(shape));
  input.written = true;
  return input;
}

Buffer outputOutline(std::string name, ElementType type, std::vector<uint64_t> shape) {
  return {.name = std::move(name), .type = type, .shape = std::move(shape), .written = false};
}

Launch allocated(Launch outline) {
  for (Argument& argument : outline.arguments) {
    if (auto* buffer = std::get_if<Buffer>(&argument)) {
      buffer->bytes = Buffer::unwritten(buffer->name, buffer->type, buffer->shape).bytes;
    }
  }
  return outline;
}

}  // namespace wc::kernels
