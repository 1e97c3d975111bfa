#include "base/progress.hpp"

#include <algorithm>
#include <cstdlib>
#include <string>

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/terminal.hpp"

namespace wc::inline base {
namespace {

constexpr std::chrono::milliseconds drawingInterval{80};
constexpr const char* eraseLine = "\r\033[K";

bool stderrIsTerminal() {
  const char* kind = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

size_t terminalColumns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

ProgressLine::ProgressLine()
    : onTerminal_(stderrIsTerminal()), nextDrawing_(std::chrono::steady_clock::now() + drawingInterval) {}

void ProgressLine::show(std::string_view activity, double fraction) {
  if (!onTerminal_) return;
  const auto now = std::chrono::steady_clock::now();
  if (now < nextDrawing_) return;
  nextDrawing_ = now + drawingInterval;

  constexpr size_t barWidth = 20;
  const double done = std::clamp(fraction, 0.0, 1.0);
  const std::string bar(static_cast<size_t>(done * barWidth), '#');
  const std::string line = fmt::format("[{:<{}}] {:3.0f}% {}", bar, barWidth, 100 * done, printable(activity));
  // A line that wrapped could not be erased.
  writeUnfiltered(STDERR_FILENO, eraseLine + line.substr(0, terminalColumns() - 1));
  visible_ = true;
}

void ProgressLine::clear() {
  if (visible_) writeUnfiltered(STDERR_FILENO, eraseLine);
  visible_ = false;
}

}  // namespace wc::inline base
