// Headless Chromium, driven through its DevTools protocol over a pair of pipes. Pages open from disk, unchanged.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "base/process.hpp"
#include "report/result_json.hpp"

namespace wc::test {

class Browser {
 public:
  /// The one browser of this program, started when it is first needed. Null if none is installed.
  static Browser* shared();

  explicit Browser(const std::string& program);
  ~Browser();

  /// Returns when the page has loaded in a window of that width.
  void open(const std::string& path, int width, bool dark);

  /// The value of a JavaScript expression in the page, as text, once any promise is kept. Throws if it does.
  std::string evaluate(const std::string& expression);

  /// All that pages have logged, thrown or fetched since the last call, a line each.
  std::string takeComplaints();

 private:
  Json call(const std::string& method, const Json& parameters);
  Json receive();

  TemporaryDirectory profile_;
  Descriptor commands_, replies_;
  std::optional<Process> process_;
  std::string unread_, session_, complaints_;
  int lastCall_ = 0;
  bool loaded_ = false;
};

}  // namespace wc::test
