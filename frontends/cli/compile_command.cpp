// `warpcount compile`: a project's own build, changed on the way so that what it makes runs under `exec`.
#include <memory>
#include <utility>

#include "base/errors.hpp"
#include "frontends/cli/command.hpp"
#include "frontends/cli/exec/session.hpp"

namespace wc::cli {
namespace {

uint32_t parseArchitectureNumber(std::string_view text) { return parseWhole(text.substr(text.find('_') + 1), 50, 999); }

/// The build has the stand-ins too, since it may ask for the GPU's architecture or run what it has made. Nothing of
/// that is counted or checked.
int runBuild(ExecRequest& request) {
  if (!request.buildsFor) request.buildsFor = request.gpu.compileArchitecture();
  request.takeProgramFromArguments();
  request.launches = {0, 0};
  request.run.checks = false;
  const engine::ProgramResult result = watchProgram(request);
  if (!result.cannotRun.empty() && result.exit.status != 0) throw InputError(result.cannotRun);
  return result.exit.status;
}

}  // namespace

Command compileCommand() {
  const auto request = std::make_shared<ExecRequest>();
  return {.name = "compile",
          .summary = "Run a project's own build, so that the programs that it makes run under exec",
          .examples = {"warpcount compile -- make -j", "warpcount compile -- cmake --build build"},
          .options = {gpuOption(request->gpu),
                      {"--arch", "sm_NN",
                       "The latest architecture to make PTX for (default: the latest that the emulator has in full)",
                       into(request->buildsFor, parseArchitectureNumber)}},
          .takeRest = [request](std::vector<std::string> words) { request->arguments = std::move(words); },
          .run = [request] { return runBuild(*request); }};
}

}  // namespace wc::cli
