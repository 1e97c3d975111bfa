#include "emulator/launch/launch.hpp"

#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/errors.hpp"

namespace wc::inline launch {

const Buffer& Launch::buffer(std::string_view name) const {
  std::vector<const Buffer*> buffers;
  for (const Argument& argument : arguments) {
    if (const auto* passed = std::get_if<Buffer>(&argument)) buffers.push_back(passed);
  }
  for (const Buffer& symbol : symbols) buffers.push_back(&symbol);

  std::vector<std::string_view> names;
  for (const Buffer* candidate : buffers) {
    if (candidate->name == name) return *candidate;
    names.emplace_back(candidate->name);
  }
  if (names.empty()) throw InputError(fmt::format("no buffer is named '{}'; the launch has no buffers", name));
  throw InputError(fmt::format("no buffer is named '{}'; the launch has {}", name, fmt::join(names, ", ")));
}

Buffer& Launch::buffer(std::string_view name) { return const_cast<Buffer&>(std::as_const(*this).buffer(name)); }

}  // namespace wc::inline launch
