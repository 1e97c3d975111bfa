// `warpcount exec`: a whole CUDA program, unchanged, with its kernels in the emulator.
#include <algorithm>
#include <cstdio>
#include <memory>
#include <utility>

#include <fmt/format.h>
#include <unistd.h>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "frontends/cli/command.hpp"
#include "frontends/cli/common_options.hpp"
#include "frontends/cli/exec/session.hpp"
#include "report/kernel_names.hpp"
#include "report/page.hpp"
#include "report/text.hpp"

namespace wc::cli {
namespace {

std::vector<Option> execOptionsOf(ExecRequest& request) {
  std::vector<Option> options = {
      {"FILE", "",
       "Source files, a Python script, or a program built with `nvcc -cudart shared`; its own arguments go after --, "
       "as "
       "may the program",
       onto(request.files), Option::anyNumber},
      {"--kernel", "PATTERN", "Count and check only these kernels: a name, a part of one, or a glob such as 'scan*'",
       into(request.kernelPattern)},
      {"--launches", "FIRST:COUNT", "Count and check only these of their launches, numbered from 0",
       into(request.launches, parseRange)},
      jsonOption(request.json),
      htmlOption(request.html)};
  addCommonOptions(options, request);
  return options;
}

void writeProgramReports(const ExecRequest& request, const engine::ProgramResult& result) {
  report::SourceText sources;
  // A program that ended inside a kernel may have left its progress line unfinished.
  if (!result.interruptedKernel.empty() && isatty(STDERR_FILENO) != 0) std::fputc('\n', stderr);
  for (const engine::LaunchResult& kernel : result.kernels) {
    for (const std::string& warning : kernel.warnings)
      fmt::print(stderr, "warpcount: warning: {}: {}\n", report::briefNameAmong(kernel.kernel, result.kernels),
                 warning);
  }
  // A program that could not start its first kernel needs only the reason.
  if (result.cannotRun.empty() || result.launches > 0 || !result.findings.empty()) {
    const bool quiet = request.demands.quiet;
    const std::string text = quiet ? report::failuresText(result, sources) : report::programText(result, sources);
    std::fputs(underLets(request.demands, text).c_str(), stderr);
  }

  publish(request, result);
  if (request.html) writeFile(*request.html, report::programPage(result, sources));
}

/// CTest has a test program list its tests through the launcher too.
bool onlyListsTests(const ExecRequest& request) {
  return std::ranges::any_of(request.arguments, [](const std::string& word) {
    return word == "--gtest_list_tests" || word.starts_with("--list-");
  });
}

int execProgram(ExecRequest& request) {
  request.takeProgramFromArguments();
  checkOutputs(request.reportFiles(), request.files);

  engine::ProgramResult result = watchProgram(request);
  if (onlyListsTests(request) && result.launches == 0 && result.findings.empty() && result.cannotRun.empty())
    return result.exit.status;
  result.warnIfNothingWasChecked(request.kernelPattern,
                                 request.launches.count != UINT64_MAX && request.kernelPattern.empty());
  engine::waive(request.waivers, result.findings, result.allowed);
  const std::string refusal = judge(request.demands, result.kernels);
  writeProgramReports(request, result);
  if (!result.cannotRun.empty()) throw InputError(result.cannotRun);
  if (result.exit.status != 0) return result.exit.status;
  if (!refusal.empty()) throw InputError(refusal);
  if (std::ranges::any_of(result.kernels, &engine::LaunchResult::failed)) return failed;
  if (result.hasFinding(Severity::error) || (request.strict && result.hasFinding(Severity::warning))) return failed;
  return result.missingCalls.empty() ? fine : missing;
}

}  // namespace

Command execCommand() {
  const auto request = std::make_shared<ExecRequest>();
  return {.name = "exec",
          .summary = "Run a whole CUDA program or Python script with no GPU, and report on each of its kernels",
          .examples = {"warpcount exec homework.cu -- input.txt 1024",
                       "warpcount exec ./train --kernel 'attention*' --launches 0:4 --json counts.json",
                       "warpcount exec softmax.py", "warpcount exec --strict -- ctest --test-dir build"},
          .options = execOptionsOf(*request),
          .takeRest = [request](std::vector<std::string> words) { request->arguments = std::move(words); },
          .run = [request] { return execProgram(*request); },
          .request = request};
}

}  // namespace wc::cli
