// The public results as text, and the public closed forms.
#include <algorithm>
#include <bit>
#include <ostream>

#include <warpcount/warpcount.hpp>

#include "counts/closed_forms.hpp"
#include "counts/counts.hpp"
#include "engine/results/waiver.hpp"

namespace warpcount {
namespace {

std::ostream& operator<<(std::ostream& out, const Dim3& point) {
  return out << '(' << point.x << ',' << point.y << ',' << point.z << ')';
}

ClosedForm publicForm(const wc::counts::ClosedForm& form) {
  return {form.globalLoads, form.globalStores, form.sharedLoads, form.sharedStores, form.barriers, form.fma};
}

}  // namespace

Result::operator bool() const {
  return std::ranges::none_of(findings, [](const Finding& finding) { return finding.isError; });
}

Counts Result::at(const std::string& file, uint32_t line) const {
  for (const LineCounts& ran : lines) {
    if (ran.line == line && wc::engine::isFileOf(file, ran.file)) return ran.counts;
  }
  throw InputError("no instruction of " + file + ':' + std::to_string(line) + " ran");
}

std::ostream& operator<<(std::ostream& out, const Counts& counts) {
  const auto inner = std::bit_cast<wc::counts::Counts>(counts);
  const char* separator = "";
  out << '{';
  for (const wc::counts::Metric& metric : wc::counts::metrics()) {
    if (inner.*metric.member != 0) out << std::exchange(separator, ", ") << metric.key << ": " << inner.*metric.member;
  }
  return out << '}';
}

std::ostream& operator<<(std::ostream& out, const Finding& finding) {
  if (!finding.sites.empty()) out << finding.sites.front().file << ':' << finding.sites.front().line << ": ";
  out << (finding.isError ? "error: " : "warning: ") << finding.kind << ": " << finding.message;
  for (const Finding::Site& site : finding.sites) {
    out << " [line " << site.line << ", block " << site.block << ", thread " << site.thread << ']';
  }
  return out;
}

std::ostream& operator<<(std::ostream& out, const LineAdvice& advice) {
  return out << advice.file << ':' << advice.line << ": advice: " << advice.cause << ' ' << advice.cure;
}

std::ostream& operator<<(std::ostream& out, const Result& result) {
  if (result.findings.empty()) return out << "no findings";
  const char* separator = "";
  for (const Finding& finding : result.findings) out << std::exchange(separator, "\n") << finding;
  return out;
}

ClosedForm naiveProduct(uint64_t n) { return publicForm(wc::counts::naiveClosedForm(n)); }

ClosedForm tiledProduct(uint64_t n, uint64_t tile) {
  if (tile == 0) throw InputError("a tile cannot have a side of 0");
  return publicForm(wc::counts::tiledClosedForm(n, tile));
}

uint64_t blockedProductLoads(uint64_t n, uint64_t rows, uint64_t columns) {
  if (rows == 0 || columns == 0) throw InputError("a block cannot have a side of 0");
  return wc::counts::volkovWords(n, rows, columns);
}

}  // namespace warpcount
