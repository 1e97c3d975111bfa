// A module's PTX, cut so that each kernel can be compiled without the others. ptxas reads all that it is given, which
// for a small kernel of a Thrust program takes twenty times as long as compiling it.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace wc::cuda {

class KernelTexts {
 public:
  explicit KernelTexts(std::string_view ptx);

  /// With all variables and functions, and the kernels that others name. It has no comments or line information.
  std::string of(const std::string& kernel) const;

 private:
  struct Piece {
    size_t place = 0;  ///< In `common_`.
    std::string text;
  };

  std::string common_;
  std::map<std::string, Piece> kernels_;
};

}  // namespace wc::cuda
