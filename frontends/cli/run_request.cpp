#include "frontends/cli/run_request.hpp"

#include <utility>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "frontends/cli/common_options.hpp"

namespace wc::cli {
namespace {

Option assignmentOption(std::string name, const std::string& form, std::string help, std::vector<Assignment>& list) {
  const auto take = [form, &list](const std::string& text) {
    const size_t equals = text.find('=');
    if (equals == 0 || equals == std::string::npos || equals + 1 == text.size()) {
      throw InputError(fmt::format("'{}' is not {}", text, form));
    }
    list.push_back({text.substr(0, equals), text.substr(equals + 1)});
  };
  return {std::move(name), form, std::move(help), take, Option::anyNumber};
}

}  // namespace

std::vector<Option> optionsOf(RunRequest& request) {
  Geometry& geometry = request.geometry;
  std::vector<Option> options = {
      {"FILE", "", "A .cu or .ptx file", into(request.file), Option::once},
      {"ARG", "", "The kernel's arguments, in order: a number, NAME=TYPE:SHAPE[:iota|random|NUMBER] or NAME=FILE.npy",
       onto(request.arguments), Option::anyNumber},
      {"--kernel", "NAME", "Its name in the source or the PTX, if the file has several", into(request.kernel)},
      {"--grid", "X[,Y[,Z]]", "Blocks in the grid", into(geometry.grid, parseExtents), Option::once},
      {"--block", "X[,Y[,Z]]", "Threads in a block", into(geometry.block, parseExtents), Option::once},
      {"--cluster", "X[,Y[,Z]]", "Blocks in a cluster, if the kernel does not fix them",
       into(geometry.cluster, parseExtents)},
      {"--shared", "BYTES", "Dynamic shared memory for each block", into(geometry.dynamicSharedBytes, parseBytes)},
      assignmentOption("--set", "SYMBOL=VALUE", "Fill a __constant__ or __device__ variable, written like an argument",
                       request.symbols),
      seedOption(request.seed),
      {"--workgroups", "FIRST:COUNT", "Run only these blocks of the grid",
       into(request.run.emulation.workgroups, parseRange)},
      jsonOption(request.json),
      htmlOption(request.html),
      assignmentOption("--save", "NAME=FILE.npy", "Keep a buffer after the run", request.saves),
      assignmentOption("--expect", "NAME=FILE.npy", "Fail unless a buffer ends up as in this file",
                       request.expectations),
      {"--rtol", "R", "Relative tolerance of outputs", into(request.tolerance.rtol, parseNonNegative)},
      {"--atol", "A", "Absolute tolerance of outputs", into(request.tolerance.atol, parseNonNegative)}};
  addCommonOptions(options, request);
  options.push_back(
      {"--dump-ir", "", "Print the kernel's operations after each pass, to stderr", [&](const std::string& /*flag*/) {
         request.run.emulation.dumpIr = [](std::string_view text) { fmt::print(stderr, "{}", text); };
       }});
  return options;
}

void checkRequest(const RunRequest& request) {
  const exec::EmulationOptions& emulation = request.run.emulation;
  checkGeometry(request.geometry, 0, emulation.limits);
  if (const auto& part = emulation.workgroups) {
    const uint64_t count = request.geometry.grid.volume();
    if (request.comparesWithGpu && part->count != count) {
      throw InputError("--workgroups: a GPU runs the whole grid, so a part of it cannot be compared");
    }
    if (part->first + part->count > count) {
      throw InputError(fmt::format("--workgroups: {}:{} goes past the grid, whose workgroups are 0 to {}", part->first,
                                   part->count, count - 1));
    }
  }
  std::vector<std::string> arrays;
  arrays.reserve(request.saves.size());
  for (const Assignment& save : request.saves) arrays.push_back(save.value);
  checkOutputs(request.reportFiles(), {request.file}, arrays);
}

}  // namespace wc::cli
