// One line on stderr that says how far a long run has come. It shows on a terminal only, so logs and pipes stay clean,
// and it is gone when the object is.
#pragma once

#include <chrono>
#include <string_view>

namespace wc::inline base {

class ProgressLine {
 public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { clear(); }

  /// `fraction` runs from 0 to 1. Cheap enough to call often; a run that ends at once shows nothing.
  void show(std::string_view activity, double fraction);
  /// Call this before printing anything else.
  void clear();

 private:
  bool onTerminal_;
  bool visible_ = false;
  std::chrono::steady_clock::time_point nextDrawing_;
};

}  // namespace wc::inline base
