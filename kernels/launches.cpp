#include "kernels/launches.hpp"

#include <utility>

namespace wc::kernels {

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
