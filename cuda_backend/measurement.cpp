#include "cuda_backend/measurement.hpp"

#include "base/sha256.hpp"

namespace wc::cuda {

std::string digestOfBuffers(const Launch& launch) {
  Sha256 digest;
  const auto add = [&](const Buffer& buffer) {
    digest.add(std::to_string(buffer.bytes.size()) + ':').add(buffer.bytes);
  };
  for (const Argument& argument : launch.arguments) {
    if (const auto* buffer = std::get_if<Buffer>(&argument)) add(*buffer);
  }
  for (const Buffer& symbol : launch.symbols) add(symbol);
  return digest.hex();
}

}  // namespace wc::cuda
