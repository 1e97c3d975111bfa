// `warpcount fit`: runs a kernel at several sizes, as `run` would, and finds the closed form of each count.
#include <algorithm>
#include <memory>
#include <utility>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/progress.hpp"
#include "frontends/cli/run_request.hpp"
#include "frontends/cli/sweep.hpp"
#include "report/forms_report.hpp"

namespace wc::cli {
namespace {

class Fitting {
 public:
  explicit Fitting(const Sweep& sweep) : sweep_(sweep) {}

  int run() {
    if (sweep_.lets().empty()) throw InputError("fit needs sizes, as in --let n=32,64,128,256");
    engine::variablesAmong(sweep_.lets());
    const std::vector<Command> commands = sweep_.commands();
    std::vector<engine::FitRun> runs;
    for (const Command& command : commands) {
      progress_.show("fitting", static_cast<double>(runs.size()) / static_cast<double>(commands.size()));
      const std::optional<engine::FitRun> run = count(command);
      if (!run) return stopped(command);
      runs.push_back(*run);
    }
    const std::vector<std::string> words = sweep_.launchWords();
    if (std::ranges::any_of(words, [](const std::string& word) { return word.find("random") != std::string::npos; })) {
      const size_t middle = runs.size() / 2;
      ++requestOf(commands[middle]).seed;
      const std::optional<engine::FitRun> again = count(commands[middle]);
      if (!again) return stopped(commands[middle]);
      runs[middle].onOtherData = again->counts;
    }

    const engine::FittedForms fitted = engine::fitForms(sweep_.lets(), words, std::move(runs));
    const RunRequest& request = requestOf(commands[0]);
    progress_.clear();
    if (!request.wantsJsonAlone()) writeReport("-", report::formsText(fitted));
    if (request.json) writeReport(*request.json, report::jsonTextOf(fitted));
    return status_;
  }

 private:
  static RunRequest& requestOf(const Command& command) { return static_cast<RunRequest&>(*command.request); }

  /// Empty if the kernel did not run to its end.
  std::optional<engine::FitRun> count(const Command& command) {
    RunRequest& request = requestOf(command);
    std::optional<engine::FitRun> run;
    request.demands.quiet = true;
    if (request.demands.requirements.empty()) request.run.predict = false;
    request.takeCounts = [&](const engine::LaunchResult& result) {
      const Dim3& block = result.geometry.block;
      run = {request.demands.lets, result.kernel, {block.x, block.y, block.z}, result.counts};
    };
    status_ = std::max(status_, inContext("with " + engine::bindingsText(request.demands.lets), command.run));
    return run;
  }

  int stopped(const Command& command) {
    progress_.clear();
    fmt::print(stderr, "warpcount: the kernel did not finish with {}, so no form was looked for\n",
               engine::bindingsText(command.request->demands.lets));
    return failed;
  }

  const Sweep& sweep_;
  ProgressLine progress_;
  int status_ = fine;
};

}  // namespace

Command fitCommand() {
  const auto sweep = std::make_shared<Sweep>(runCommand);
  Command command = sweep->listener();
  std::erase_if(command.options, [](const Option& option) {
    constexpr std::string_view ofOneRun[] = {"--html", "--save", "--baseline", "--sarif", "--quiet", "--workgroups"};
    return std::ranges::count(ofOneRun, option.names) != 0;
  });
  command.name = "fit";
  command.summary = "Run a kernel at several sizes, and find the closed form of each count";
  command.examples = {
      "warpcount fit saxpy.cu --let n=100..2000:100 --grid '{ceil(n/256)}' --block 256 {n} 0.5 x=f32:{n}:1 y=f32:{n}:1",
      "warpcount fit product.cu --let n=32,64,96,128 --let T=8,16,32 -D TILE={T} --grid {n/T},{n/T} --block {T},{T} "
      "a=f32:{n}x{n}:1 b=f32:{n}x{n}:1 c=f32:{n}x{n} {n}"};
  command.run = [sweep] { return Fitting(*sweep).run(); };
  return command;
}

}  // namespace wc::cli
