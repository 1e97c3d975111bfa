// Topic 4: bank conflicts in shared memory. The exam's cycles are wavefronts.
#include <numeric>

#include <fmt/format.h>

#include "counts/warp_cost.hpp"
#include "lessons/architecture/exam.hpp"

namespace wc::lessons {
namespace {

/// Lanes `stride` words apart reach 32 / gcd banks, so gcd of them queue at each.
uint32_t bankCycles(uint32_t stride) { return std::gcd(stride, counts::bankCount); }

void answerSharedStride(Exam& exam, const std::string& key, const std::string& access, uint32_t stride) {
  const uint32_t cycles = bankCycles(stride);
  exam.write(key, {"sharedStride",
                   {{"access", access}, {"words", lanesPerWarp}, {"banks", counts::bankCount / cycles}},
                   {{"cycles", cycles}},
                   {{"cycles", exam.run(access, kernels::sharedReadProbe(stride)).counts().sharedLoadWavefronts}}});
}

void answerTileLine(Exam& exam, const std::string& key, kernels::TileLine line) {
  const bool column = line == kernels::TileLine::column;
  const char* name = column ? "column" : "row";
  const uint32_t stride = column ? 32 : 1, paddedStride = column ? 33 : 1;
  const auto count = [&](bool padded) {
    const std::string title = fmt::format("a {} of [32][{}]", name, padded ? 33 : 32);
    return exam.run(title, kernels::tileReadProbe(line, padded)).counts().sharedLoadWavefronts;
  };
  exam.write(key, {"tileLine",
                   {{"line", name}, {"strides", {stride, paddedStride}}, {"banks", counts::bankCount}},
                   {{"cycles", bankCycles(stride)}, {"cyclesPadded", bankCycles(paddedStride)}},
                   {{"cycles", count(false)}, {"cyclesPadded", count(true)}}});
}

}  // namespace

void answerBanks(Exam& exam) {
  answerSharedStride(exam, "4a", "s[tid]", 1);
  answerSharedStride(exam, "4b", "s[2 * tid]", 2);
  answerTileLine(exam, "4c", kernels::TileLine::column);
  answerTileLine(exam, "4d", kernels::TileLine::row);
}

}  // namespace wc::lessons
