#include "base/disk_cache.hpp"

#include <cstdlib>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.hpp"

namespace wc::inline base {
namespace {

/// Answers are spread over 256 files, each of which starts afresh when it is full.
constexpr size_t mostBytesOfCacheFile = 16 << 10;

std::string cacheFileOf(const std::string& folder, const std::string& key) { return folder + '/' + key.substr(0, 2); }

std::string cacheRoot() {
  if (const char* chosen = std::getenv("WARPCOUNT_CACHE")) return chosen;
  if (const char* usual = std::getenv("XDG_CACHE_HOME"); usual != nullptr && *usual == '/')
    return fmt::format("{}/warpcount", usual);
  const char* home = std::getenv("HOME");
  return home != nullptr && isDirectory(home) ? fmt::format("{}/.cache/warpcount", home) : "";
}

}  // namespace

DiskCache::DiskCache(std::string_view topic) : folder_(cacheRoot()) {
  if (!folder_.empty()) folder_.append("/").append(topic);
}

// An entry is "\nKEY ANSWER\t". The tab shows that it was written whole.
std::string DiskCache::find(const std::string& key) const {
  std::string entries;
  if (folder_.empty() || !Descriptor(open(cacheFileOf(folder_, key).c_str(), O_RDONLY | O_CLOEXEC)).readToEnd(entries))
    return {};
  const size_t found = entries.rfind(fmt::format("\n{} ", key));
  if (found == std::string::npos) return {};
  const size_t start = found + key.size() + 2;
  const std::string line = entries.substr(start, entries.find('\n', start) - start);
  return line.ends_with('\t') ? line.substr(0, line.size() - 1) : "";
}

void DiskCache::keep(const std::string& key, std::string_view answer) const {
  const std::string entry = fmt::format("\n{} {}\t", key, answer);
  if (folder_.empty() || entry.size() > mostBytesOfCacheFile) return;
  for (size_t end = 0; end != std::string::npos;) {
    end = folder_.find('/', end + 1);
    mkdir(folder_.substr(0, end).c_str(), 0700);
  }
  const Descriptor file(open(cacheFileOf(folder_, key).c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600));
  if (!file) return;
  const bool isFull = static_cast<size_t>(lseek(file.get(), 0, SEEK_END)) + entry.size() > mostBytesOfCacheFile;
  if (!isFull || ftruncate(file.get(), 0) == 0) file.write(entry);
}

}  // namespace wc::inline base
