// A set of offsets into an allocation. It costs a bit for each byte of the chunks that it holds in part, and next to
// nothing for the others.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

namespace wc::engine {

class ByteSet {
 public:
  struct Range {
    uint64_t first = 0, count = 0;
  };

  void add(uint64_t first, uint64_t count);
  void add(const ByteSet& other);

  bool holds(uint64_t first, uint64_t count) const;
  bool holds(const ByteSet& other) const;
  std::optional<uint64_t> firstInCommon(const ByteSet& other) const;
  /// In order, and each as long as it can be.
  std::vector<Range> ranges() const;
  /// The runs of pages that it holds whole. The last page ends at `end`.
  std::vector<Range> wholePages(uint64_t pageBytes, uint64_t end) const;

 private:
  /// Empty for a chunk that is held whole.
  using Bits = std::vector<uint64_t>;

  std::map<uint64_t, Bits> chunks_;
  uint64_t lowest_ = UINT64_MAX, end_ = 0;
};

}  // namespace wc::engine
