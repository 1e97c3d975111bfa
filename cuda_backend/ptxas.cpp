#include "cuda_backend/ptxas.hpp"

#include <algorithm>
#include <chrono>

#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "base/disk_cache.hpp"
#include "base/process.hpp"
#include "base/progress.hpp"
#include "base/sha256.hpp"
#include "base/signals.hpp"
#include "base/text.hpp"
#include "cuda_backend/ptx_outline.hpp"

namespace wc::cuda {
namespace {

/// Even a small kernel may need the least on a busy machine.
constexpr double usualPtxasSeconds = 20, leastPtxasSeconds = 1;

/// An answer is what ptxas said of the kernel, or its error, or this.
constexpr std::string_view outOfTime = "out of time", ptxasError = "ptxas error   : ";

/// The 12 in "... 12 bytes smem", for the unit " bytes smem". ptxas leaves out a figure that is 0.
uint32_t figureBefore(std::string_view report, std::string_view unit) {
  const size_t end = report.find(unit);
  if (end == std::string_view::npos || end == 0) return 0;
  return leadingNumber(report.substr(report.find_last_not_of("0123456789", end - 1) + 1));
}

PtxasReport reportOfAnswer(std::string_view answer, double seconds) {
  if (answer.empty()) return {};
  if (answer == outOfTime) return {.gaveUpAfter = seconds};
  if (answer.starts_with(ptxasError)) return {.complaint = std::string(answer.substr(ptxasError.size()))};
  return {KernelResources{.registers = figureBefore(answer, " registers"),
                          .staticSharedBytes = figureBefore(answer, " bytes smem"),
                          .spillStoreBytes = figureBefore(answer, " bytes spill stores"),
                          .spillLoadBytes = figureBefore(answer, " bytes spill loads"),
                          .barriers = figureBefore(answer, " barriers")}};
}

/// Empty where another try might give more.
std::string answerIn(const ProgramOutput& finished, const std::string& kernel) {
  const std::string& said = finished.err;
  if (const size_t at = said.find(ptxasError); at != std::string::npos)
    return said.substr(at, said.find('\n', at) - at);
  const size_t start = said.find(fmt::format("Compiling entry function '{}'", kernel));
  const size_t used = said.find("Used ", start);
  if (finished.status != 0 || used == std::string::npos) return {};
  const size_t figures = said.rfind('\n', std::min(said.find(" bytes stack frame", start), used)) + 1;
  std::string answer = said.substr(figures, said.find('\n', used) - figures);
  std::ranges::replace(answer, '\n', ' ');
  return answer;
}

std::string runPtxas(const std::string& ptxas, const std::string& ptx, const std::string& kernel, uint32_t architecture,
                     double seconds, const PtxasPatience& patience) {
  // PTX opens with `.version 8.0 .target sm_90a`, and a target that ends so is for that architecture alone.
  const std::vector<std::string_view> head = ptxCodeWords(ptx, 4);
  const std::string_view suffix = head.size() == 4 && head[3].ends_with('a') ? "a" : "";
  const DeferredSignals deferred;
  ProgressLine progress;
  const std::string activity = fmt::format("of the {:g} s that ptxas may take to count registers", seconds);
  const auto start = std::chrono::steady_clock::now();
  double taken = 0;
  const auto goesOn = [&] {
    taken = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    if (patience.showsProgress) progress.show(activity, taken / seconds);
    return taken < seconds && (patience.interrupt == nullptr || !*patience.interrupt);
  };
  // The PTX and the cubin pass through memory, so that a .ptx run needs no temporary space.
  const ProgramOutput finished = runProgram({{ptxas, "-v", fmt::format("-arch=sm_{}{}", architecture, suffix),
                                              "--entry=" + kernel, "/proc/self/fd/0", "-o", "/proc/self/fd/1"}},
                                            ptxAsAscii(ptx), goesOn);
  return finished.signal != 0 && taken >= seconds ? std::string(outOfTime) : answerIn(finished, kernel);
}

double cpuSecondsOfChildren() {
  rusage used{};
  getrusage(RUSAGE_CHILDREN, &used);
  return static_cast<double>(used.ru_utime.tv_sec + used.ru_stime.tv_sec);
}

std::string identityOfProgram(const std::string& path) {
  struct stat file {};
  stat(path.c_str(), &file);
  return fmt::format("{} {} {}.{}", path, file.st_size, file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
}

PtxasReport reportOnText(const std::string& ptxas, const std::string& ptx, const std::string& kernel,
                         uint32_t architecture, const PtxasPatience& patience) {
  const std::string key =
      Sha256().add(ptx).add(fmt::format("\n{} {} {}", kernel, architecture, identityOfProgram(ptxas))).hex();
  const DiskCache cache("ptxas");
  const double seconds = std::max(patience.seconds.value_or(usualPtxasSeconds), leastPtxasSeconds);
  // That the usual time is too short is worth keeping too, unless the machine was busy. Whoever sets another time gets
  // a new try.
  const auto holdsAgain = [&](std::string_view answer) {
    return !answer.empty() && (answer != outOfTime || !patience.seconds);
  };
  std::string answer = cache.find(key);
  if (!holdsAgain(answer)) {
    const double before = cpuSecondsOfChildren();
    answer = runPtxas(ptxas, ptx, kernel, architecture, seconds, patience);
    const bool wasStarved = answer == outOfTime && cpuSecondsOfChildren() - before < 0.75 * seconds;
    if (holdsAgain(answer) && !wasStarved) cache.keep(key, answer);
  }
  return reportOfAnswer(answer, seconds);
}

}  // namespace

const PtxasReport& Ptxas::reportOn(const Ptx& ptx, const std::string& kernel, uint32_t architecture,
                                   const PtxasPatience& patience) {
  const std::lock_guard lock(mutex_);
  std::map<std::string, PtxasReport>& reports = reports_[architecture];
  if (const auto known = reports.find(kernel); known != reports.end()) return known->second;
  const std::optional<std::string> ptxas = findTool("ptxas");
  if (!ptxas) return reports[kernel];

  // Code for a debugger does not compile without its sections.
  constexpr size_t leastBytesToCut = 64 << 10;
  const std::vector<std::string_view> head = ptxCodeWords(ptx.text, 8);
  if (ptx.text.size() >= leastBytesToCut && std::ranges::count(head, "debug") == 0) {
    const std::string alone = cutTexts_.try_emplace(&ptx, ptx.text).first->second.of(kernel);
    const PtxasReport report = reportOnText(*ptxas, alone, kernel, architecture, patience);
    if (report.resources || report.gaveUpAfter != 0) return reports[kernel] = report;
  }
  return reports[kernel] = reportOnText(*ptxas, ptx.text, kernel, architecture, patience);
}

std::optional<KernelResources> kernelResources(const Ptx& ptx, const std::string& kernel, uint32_t architecture) {
  return Ptxas().reportOn(ptx, kernel, architecture).resources;
}

}  // namespace wc::cuda
