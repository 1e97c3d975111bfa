// A difference in words, which the text, the Markdown and the page each lay out in their own way.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/diff/difference.hpp"

namespace wc::report {

enum class Trend : uint8_t { neutral, better, worse };

/// One kernel, or the host's code. Users' own text may be in any of it.
struct DiffSection {
  struct Figure {
    std::string name, before, after, change;
    Trend trend{};
  };

  struct Line {
    std::string place, source, changes;
    Trend trend{};
  };

  struct Remark {
    std::string label;  ///< "new error", "advice gone"
    std::string place, sentence;
    Trend trend{};
  };

  std::string title, summary;
  Trend trend{};
  std::vector<std::string> cautions;  ///< Why the two may not be comparable.
  std::vector<Figure> figures;
  std::vector<Line> lines;  ///< The largest change first.
  std::vector<Remark> remarks;
};

struct DiffWording {
  std::string title;
  std::vector<DiffSection> sections;
  std::string unchanged;  ///< A sentence on the kernels that have no section.
};

DiffWording wordingOf(const engine::ResultDifference& difference);

}  // namespace wc::report
