// Short answers that were slow to find, kept between runs in $WARPCOUNT_CACHE, or else in the user's cache folder.
// Processes may share it. It only ever saves time, so nothing here fails.
#pragma once

#include <string>
#include <string_view>

namespace wc::inline base {

/// A key is a digest in hex, and an answer has one line. A topic takes 4 MiB at most.
class DiskCache {
 public:
  explicit DiskCache(std::string_view topic);

  /// The latest that was kept, or nothing.
  std::string find(const std::string& key) const;
  void keep(const std::string& key, std::string_view answer) const;

 private:
  std::string folder_;  ///< Empty if there is no cache.
};

}  // namespace wc::inline base
