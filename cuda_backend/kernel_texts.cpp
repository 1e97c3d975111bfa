#include "cuda_backend/kernel_texts.hpp"

#include <span>
#include <unordered_map>
#include <vector>

#include "cuda_backend/ptx_outline.hpp"

namespace wc::cuda {
namespace {

using PtxWords = std::span<const std::string_view>;

/// Words that touch stay so, as in `ld.shared::cta` and `1e-3`.
void appendPtxWords(std::string& text, PtxWords words) {
  const char* end = nullptr;
  for (const std::string_view word : words) {
    if (word.data() != end) text += ' ';
    text += word;
    end = word.data() + word.size();
  }
}

/// The words of the definition that these start with, or 0 for a declaration.
size_t lengthOfDefinition(PtxWords words) {
  int depth = 0;
  for (size_t index = 0; index < words.size(); ++index) {
    if (words[index] == ";" && depth == 0) return 0;
    if (words[index] == "{") ++depth;
    if (words[index] == "}" && --depth == 0) return index + 1;
  }
  return 0;
}

}  // namespace

KernelTexts::KernelTexts(std::string_view ptx) {
  const std::vector<std::string_view> all = ptxCodeWords(ptx);
  const PtxWords words = all;
  std::unordered_map<std::string_view, int> mentions;
  for (size_t index = 0; index + 1 < words.size(); ++index) {
    if (words[index] == ".entry") mentions[words[index + 1]] = 0;
  }
  for (const std::string_view word : words) {
    if (const auto found = mentions.find(word); found != mentions.end()) ++found->second;
  }

  size_t done = 0;
  for (size_t index = 1; index + 1 < words.size(); ++index) {
    if (words[index] != ".entry" || mentions[words[index + 1]] != 1) continue;
    const size_t start = words[index - 1] == ".visible" || words[index - 1] == ".weak" ? index - 1 : index;
    const size_t length = lengthOfDefinition(words.subspan(start));
    if (length == 0 || start < done) continue;
    appendPtxWords(common_, words.subspan(done, start - done));
    Piece& piece = kernels_[std::string(words[index + 1])] = {common_.size()};
    appendPtxWords(piece.text, words.subspan(start, length));
    done = start + length;
  }
  appendPtxWords(common_, words.subspan(done));
}

std::string KernelTexts::of(const std::string& kernel) const {
  const auto found = kernels_.find(kernel);
  return found == kernels_.end() ? common_ : std::string(common_).insert(found->second.place, found->second.text);
}

}  // namespace wc::cuda
