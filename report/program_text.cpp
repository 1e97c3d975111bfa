#include <cstring>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.hpp"
#include "report/kernel_names.hpp"
#include "report/table.hpp"
#include "report/text.hpp"

namespace wc::report {
namespace {

std::string launchesText(const engine::ProgramResult& result) {
  if (result.launches == 0) return result.interruptedKernel.empty() ? "warpcount: no kernel ran\n" : "";
  const std::string ran = fmt::format("{} {}", grouped(result.launches), result.launches == 1 ? "launch" : "launches");
  const std::string kernels = counted(result.kernels.size(), "kernel");
  if (result.countedLaunches() == result.launches) return fmt::format("warpcount: {} of {}\n", ran, kernels);
  if (result.kernels.empty()) return fmt::format("warpcount: {}, but --kernel and --launches chose none\n", ran);
  return fmt::format("warpcount: {}; counted and checked {} of them, of {}\n", ran, grouped(result.countedLaunches()),
                     kernels);
}

/// Advice depends on the shape, so each of a few has its own report.
std::string kernelText(const engine::LaunchResult& kernel, const std::string& name, SourceText& sources) {
  const auto headingOf = [&](const engine::LaunchResult& each) {
    return headingText(each).replace(0, kernel.kernel.size(), name);
  };
  std::string text = headingOf(kernel);
  if (kernel.shapes.empty() || kernel.shapes.size() > mostShapesShown)
    return joinSections({text, explanationText(kernel, sources)});
  for (const engine::LaunchResult& shape : kernel.shapes)
    text = joinSections({text, headingOf(shape), explanationText(shape, sources)});
  return text;
}

/// The sentences on what went wrong with the program itself.
std::string endingText(const engine::ProgramResult& result) {
  std::string text;
  if (!result.routines.empty())
    text += fmt::format("These ran on the CPU, and were not counted: {}.\n", fmt::join(result.routines, ", "));
  if (!result.missingCalls.empty()) {
    text += fmt::format("These calls are not supported, and failed: {}.\n", fmt::join(result.missingCalls, ", "));
  }
  if (!result.cannotRun.empty()) return text;
  const std::string during = result.interruptedKernel.empty()
                                 ? ""
                                 : " while " + briefNameAmong(result.interruptedKernel, result.kernels) + " ran";
  if (result.exit.signal != 0) {
    text += fmt::format("The program was ended by signal {} ({}){}.\n", result.exit.signal,
                        strsignal(result.exit.signal), during);
  } else if (result.exit.status != 0 || !during.empty()) {
    text += fmt::format("The program exited with status {}{}.\n", result.exit.status, during);
  }
  return text;
}

std::string tuningsText(std::span<const engine::notice::Tuned> tunings) {
  std::string text;
  for (const auto& [kernel, key, trials] : tunings) {
    std::vector<Row> rows;
    rows.reserve(trials.size());
    for (const auto& [configuration, microseconds, isChosen] : trials) {
      rows.push_back(
          {isChosen ? "chosen" : "", microseconds ? secondsText(*microseconds / 1e6) : "does not fit", configuration});
    }
    text = joinSections({text, fmt::format("Autotuning of {}{}{}:\n{}", kernel, key.empty() ? "" : " for ", key,
                                           tableText(rows, "lrl"))});
  }
  return text;
}

}  // namespace

std::string briefNameOf(const std::string& kernel) { return briefNameAmong(kernel, {}); }

std::string closingText(const engine::ProgramResult& result) {
  const char* times = "The program's event times are emulation times, and say nothing of a GPU's.\n";
  const char* predictions =
      "The times from events, do_bench and autotuning are predictions, not measurements.\n"
      "The host's clocks, such as time.perf_counter, show the emulation's time.\n";
  return (result.timedEvents ? times : result.predictedEvents ? predictions : "") + endingText(result);
}

std::string failuresText(const engine::ProgramResult& result, SourceText& sources) {
  std::string text;
  for (const engine::LaunchResult& kernel : result.kernels) {
    const std::string failures = failuresText(kernel, sources);
    if (!failures.empty())
      text = joinSections({text, fmt::format("In {}:\n{}", briefNameAmong(kernel.kernel, result.kernels), failures)});
  }
  return joinSections({text, findingsText(result.findings, sources, result.dialect), endingText(result)});
}

std::string programText(const engine::ProgramResult& result, SourceText& sources) {
  std::string text = launchesText(result), verdicts;
  std::vector<Finding> allowed = result.allowed;
  for (const engine::LaunchResult& kernel : result.kernels) {
    const std::string name = briefNameAmong(kernel.kernel, result.kernels);
    text = joinSections({text, kernelText(kernel, name, sources)});
    allowed.insert(allowed.end(), kernel.allowed.begin(), kernel.allowed.end());
    // Findings come last, where a long report leaves them in view.
    if (kernel.findings.empty() && kernel.requirements.empty()) continue;
    verdicts = joinSections(
        {verdicts, fmt::format("In {}:\n{}{}", name, findingsText(kernel.findings, sources, kernel.variant.dialect),
                               demandsText(kernel))});
  }
  return joinSections({text, tuningsText(result.tunings), verdicts,
                       findingsText(result.findings, sources, result.dialect), allowedText(allowed),
                       closingText(result)});
}

}  // namespace wc::report
