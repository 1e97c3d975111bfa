#include "emulator/launch/launch.hpp"

#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/errors.hpp"

namespace wc::inline launch {

std::vector<const Buffer*> buffersOf(const Launch& launch) {
  std::vector<const Buffer*> buffers;
  auto field = launch.fields.begin();
  for (size_t index = 0; index < launch.arguments.size(); ++index) {
    if (const auto* buffer = std::get_if<Buffer>(&launch.arguments[index])) buffers.push_back(buffer);
    for (; field != launch.fields.end() && field->argument == index; ++field) buffers.push_back(&field->buffer);
  }
  for (; field != launch.fields.end(); ++field) buffers.push_back(&field->buffer);  // Its argument is being made.
  for (const Buffer& symbol : launch.symbols) buffers.push_back(&symbol);
  return buffers;
}

const Buffer& Launch::buffer(std::string_view name) const {
  std::vector<std::string_view> names;
  for (const Buffer* candidate : buffersOf(*this)) {
    if (candidate->name == name) return *candidate;
    names.emplace_back(candidate->name);
  }
  if (names.empty()) throw InputError(fmt::format("no buffer is named '{}'; the launch has no buffers", name));
  throw InputError(fmt::format("no buffer is named '{}'; the launch has {}", name, fmt::join(names, ", ")));
}

Buffer& Launch::buffer(std::string_view name) { return const_cast<Buffer&>(std::as_const(*this).buffer(name)); }

}  // namespace wc::inline launch
