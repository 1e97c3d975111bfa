#include "engine/device/byte_set.hpp"

#include <algorithm>
#include <bit>

#include "emulator/exec/bit_ranges.hpp"

namespace wc::engine {
namespace {

constexpr uint64_t chunkBytes = 1 << 15, chunkWords = exec::wordsForBits(chunkBytes);

uint64_t wordOfChunk(const std::vector<uint64_t>& bits, size_t index) {
  return bits.empty() ? UINT64_MAX : bits[index];
}

/// Whether `visit(chunk, offset, count)` gives true for each piece of the range.
template <class Visit>
bool allPieces(uint64_t first, uint64_t count, Visit visit) {
  for (const uint64_t end = first + count; first < end;) {
    const uint64_t offset = first % chunkBytes, piece = std::min(end - first, chunkBytes - offset);
    if (!visit(first / chunkBytes, offset, piece)) return false;
    first += piece;
  }
  return true;
}

}  // namespace

void ByteSet::add(uint64_t first, uint64_t count) {
  lowest_ = std::min(lowest_, first);
  end_ = std::max(end_, first + count);
  allPieces(first, count, [&](uint64_t chunk, uint64_t offset, uint64_t piece) {
    Bits& bits = chunks_.try_emplace(chunk, piece == chunkBytes ? 0 : chunkWords).first->second;
    if (piece == chunkBytes) bits = Bits();
    if (!bits.empty()) exec::setBits(bits.data(), offset, piece);
    return true;
  });
}

void ByteSet::add(const ByteSet& other) {
  lowest_ = std::min(lowest_, other.lowest_);
  end_ = std::max(end_, other.end_);
  for (const auto& [chunk, theirs] : other.chunks_) {
    Bits& bits = chunks_.try_emplace(chunk, theirs).first->second;
    for (size_t index = 0; index < bits.size(); ++index) bits[index] |= wordOfChunk(theirs, index);
    if (std::ranges::all_of(bits, [](uint64_t word) { return word == UINT64_MAX; })) bits = Bits();
  }
}

bool ByteSet::holds(uint64_t first, uint64_t count) const {
  return allPieces(first, count, [&](uint64_t chunk, uint64_t offset, uint64_t piece) {
    const auto found = chunks_.find(chunk);
    return found != chunks_.end() && (found->second.empty() || exec::hasAllBits(found->second.data(), offset, piece));
  });
}

bool ByteSet::holds(const ByteSet& other) const {
  if (other.lowest_ < lowest_ || other.end_ > end_) return false;
  for (const auto& [chunk, theirs] : other.chunks_) {
    const auto found = chunks_.find(chunk);
    if (found == chunks_.end()) return false;
    for (size_t index = 0; index < found->second.size(); ++index) {
      if ((wordOfChunk(theirs, index) & ~found->second[index]) != 0) return false;
    }
  }
  return true;
}

std::optional<uint64_t> ByteSet::firstInCommon(const ByteSet& other) const {
  if (other.lowest_ >= end_ || other.end_ <= lowest_) return std::nullopt;
  for (const auto& [chunk, theirs] : other.chunks_) {
    const auto found = chunks_.find(chunk);
    if (found == chunks_.end()) continue;
    for (size_t index = 0; index < chunkWords; ++index) {
      const uint64_t common = wordOfChunk(theirs, index) & wordOfChunk(found->second, index);
      if (common != 0) return chunk * chunkBytes + index * 64 + std::countr_zero(common);
    }
  }
  return std::nullopt;
}

std::vector<ByteSet::Range> ByteSet::ranges() const {
  std::vector<Range> all;
  const auto append = [&](uint64_t first, uint64_t count) {
    if (all.empty() || all.back().first + all.back().count != first) all.push_back({first});
    all.back().count += count;
  };
  for (const auto& [chunk, bits] : chunks_) {
    if (bits.empty()) append(chunk * chunkBytes, chunkBytes);
    for (size_t index = 0; index < bits.size(); ++index) {
      // Adding the lowest bit carries through the lowest run of ones, and so clears it.
      for (uint64_t word = bits[index]; word != 0; word &= word + (word & -word)) {
        const int first = std::countr_zero(word);
        append(chunk * chunkBytes + index * 64 + first, std::countr_one(word >> first));
      }
    }
  }
  return all;
}

std::vector<ByteSet::Range> ByteSet::wholePages(uint64_t pageBytes, uint64_t end) const {
  std::vector<Range> runs;
  for (uint64_t page = lowest_ / pageBytes * pageBytes; page < end_; page += pageBytes) {
    if (!holds(page, std::min(pageBytes, end - page))) continue;
    if (runs.empty() || runs.back().first + runs.back().count != page) runs.push_back({page});
    runs.back().count += pageBytes;
  }
  return runs;
}

}  // namespace wc::engine
