
#include <fmt/format.h>

#include "base/process.hpp"
#include "base/signals.hpp"
#include "base/text.hpp"
#include "cuda_backend/ptx_outline.hpp"
#include "cuda_backend/toolkit.hpp"

namespace wc::cuda {
namespace {

/// The 12 in "... 12 bytes smem", for the unit " bytes smem". ptxas leaves out a figure that is 0.
uint32_t figureBefore(std::string_view report, std::string_view unit) {
  const size_t end = report.find(unit);
  if (end == std::string_view::npos || end == 0) return 0;
  return leadingNumber(report.substr(report.find_last_not_of("0123456789", end - 1) + 1));
}

}  // namespace

std::optional<KernelResources> kernelResources(const Ptx& ptx, const std::string& kernel, uint32_t architecture,
                                               std::string* complaint) {
  const auto ptxas = findTool("ptxas");
  if (!ptxas) return std::nullopt;
  // PTX opens with `.version 8.0 .target sm_90a`, and a target that ends so is for that architecture alone.
  const std::vector<std::string_view> head = ptxCodeWords(ptx.text, 4);
  const std::string_view suffix = head.size() == 4 && head[3].ends_with('a') ? "a" : "";
  const DeferredSignals deferred;
  // The PTX and the cubin pass through memory, so that a .ptx run needs no temporary space.
  const ProgramOutput finished = runProgram({{*ptxas, "-v", fmt::format("-arch=sm_{}{}", architecture, suffix),
                                              "--entry=" + kernel, "/proc/self/fd/0", "-o", "/proc/self/fd/1"}},
                                            ptxAsAscii(ptx.text));
  const std::string& said = finished.err;
  constexpr std::string_view error = "ptxas error   : ";
  if (const size_t at = said.find(error); at != std::string::npos && complaint != nullptr) {
    *complaint = said.substr(at + error.size(), said.find('\n', at) - at - error.size());
  }
  const size_t start = said.find(fmt::format("Compiling entry function '{}'", kernel));
  if (finished.status != 0 || start == std::string::npos) return std::nullopt;
  const size_t used = said.find("Used ", start);
  if (used == std::string::npos) return std::nullopt;
  const std::string_view report = std::string_view(said).substr(start, said.find('\n', used) - start);
  return KernelResources{.registers = figureBefore(report, " registers"),
                         .staticSharedBytes = figureBefore(report, " bytes smem"),
                         .spillStoreBytes = figureBefore(report, " bytes spill stores"),
                         .spillLoadBytes = figureBefore(report, " bytes spill loads"),
                         .barriers = figureBefore(report, " barriers")};
}

}  // namespace wc::cuda
