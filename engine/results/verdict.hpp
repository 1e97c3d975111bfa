// How a kernel fared against one requirement, or against a baseline.
#pragma once

#include <string>
#include <vector>

#include "engine/forms/rational.hpp"

namespace wc::engine {

struct Verdict {
  struct Figure {
    std::string text;
    Rational value;
  };

  std::string condition;  ///< "globalLoads<=n^3/8"
  bool ok = false;
  Rational actual, bound;       ///< The values of the two sides.
  std::vector<Figure> figures;  ///< The names in them; or against a baseline, the line that added most.
  std::string baseline;         ///< The file that gave the bound, if one did.
  std::vector<Figure> sides;    ///< Those that are not numbers. Empty for a count against a number.
};

}  // namespace wc::engine
