#include "cuda_backend/register_cap.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.hpp"

namespace wc::cuda {

std::string withRegisterCap(std::string ptx, std::string_view options) {
  constexpr std::string_view option = "-maxrregcount";
  const size_t at = options.rfind(option);
  const uint32_t cap = at == std::string_view::npos
                           ? 0
                           : leadingNumber(options.substr(std::min(options.size(), at + option.size() + 1)));
  if (cap == 0) return ptx;
  for (size_t entry = 0; (entry = ptx.find(".entry ", entry + 1)) != std::string::npos;) {
    const size_t body = ptx.find_first_of("{;", entry);
    if (body == std::string::npos || ptx[body] != '{') continue;
    const std::string_view heading = std::string_view(ptx).substr(entry, body - entry);
    if (heading.find("ntid ") == std::string_view::npos && heading.find(".maxnreg") == std::string_view::npos)
      ptx.insert(body, fmt::format(".maxnreg {} ", cap));
  }
  return ptx;
}

}  // namespace wc::cuda
