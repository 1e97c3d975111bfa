// `warpcount diff`: what changed between two stored results, and on which lines.
#include <memory>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "frontends/cli/common_options.hpp"
#include "report/diff_report.hpp"

namespace wc::cli {
namespace {

struct DiffRequest {
  std::string before, after;
  std::optional<std::string> json, html, markdown;
};

void checkDiffOutputs(const DiffRequest& request) {
  if (isStandardOutput(request.json) && isStandardOutput(request.markdown)) {
    throw InputError("--json and --markdown cannot both have stdout");
  }
  std::vector<std::string> paths;
  for (const auto& path : {request.json, request.html, request.markdown}) {
    if (!path || isStandardOutput(path)) continue;
    if (isSameFile(*path, request.before) || isSameFile(*path, request.after)) {
      throw InputError(fmt::format("'{}' is one of the two results, and would be overwritten", *path));
    }
    paths.push_back(*path);
  }
  checkOutputs(paths, {});
}

int showDifference(const DiffRequest& request) {
  checkDiffOutputs(request);
  const engine::StoredResult before = engine::readResult(request.before), after = engine::readResult(request.after);
  const engine::ResultDifference difference = engine::differenceOf(before, after);
  if (!isStandardOutput(request.json) && !isStandardOutput(request.markdown))
    writeReport("-", report::diffText(difference));
  if (request.json) writeReport(*request.json, report::jsonTextOf(difference));
  if (request.markdown) writeReport(*request.markdown, report::diffMarkdown(difference));
  if (request.html) writeFile(*request.html, report::diffPage(difference));
  return fine;
}

}  // namespace

Command diffCommand() {
  const auto request = std::make_shared<DiffRequest>();
  return {.name = "diff",
          .summary = "Show what changed between two results, and the lines that account for it",
          .examples = {"warpcount diff before.json after.json",
                       "warpcount diff main.json branch.json --markdown comment.md"},
          .options = {{"BEFORE", "", "What --json of run, compare or exec wrote", into(request->before), Option::once},
                      {"AFTER", "", "The same of another version", into(request->after), Option::once},
                      jsonOption(request->json),
                      htmlOption(request->html),
                      {"--markdown", "FILE", "Write it as a comment for a pull request; with `-`, alone to stdout",
                       into(request->markdown)}},
          .run = [request] { return showDifference(*request); }};
}

}  // namespace wc::cli
