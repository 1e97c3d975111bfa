#include "tests/bench/table.hpp"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <sys/resource.h>

#include "base/files.hpp"
#include "engine/arguments/arguments.hpp"
#include "engine/arguments/names.hpp"
#include "engine/run.hpp"

namespace wc::bench {
namespace {

std::vector<std::string> fieldsOf(const std::string& text, char separator) {
  std::vector<std::string> fields;
  std::istringstream stream(text);
  for (std::string field; std::getline(stream, field, separator);) fields.push_back(field);
  return fields;
}

Dim3 extentOf(const std::string& text) {
  std::vector<std::string> sides = fieldsOf(text, ',');
  sides.resize(2, "1");
  return {static_cast<uint32_t>(std::stoul(sides[0])), static_cast<uint32_t>(std::stoul(sides[1]))};
}

/// Every buffer here is a whole number of 4-byte words.
uint32_t digestOf(const Launch& launch, bool ordered) {
  uint64_t digest = 0;
  for (const Argument& argument : launch.arguments) {
    const auto* buffer = std::get_if<Buffer>(&argument);
    if (buffer == nullptr) continue;
    const std::span<const uint32_t> words = buffer->as<uint32_t>();
    for (const uint32_t *word = words.data(), *end = word + words.size(); word != end; ++word) {
      const uint64_t spread = (uint64_t{*word} + 1) * 0x9E3779B97F4A7C15;
      digest = digest * (ordered ? 0x100000001B3 : 1) + (spread ^ spread >> 29);
    }
  }
  return static_cast<uint32_t>(digest ^ digest >> 32);
}

/// nvcc takes longer than most rows, so its output is kept in the build folder.
void compileIfStale(const std::string& source, const std::string& ptx, Table::Build build) {
  if (isFile(ptx) && std::filesystem::last_write_time(ptx) > std::filesystem::last_write_time(source)) return;
  CompileOptions options;
  if (build == Table::Build::debug) options.flags = {"-G"};
  const std::string text = compileToPtx(source, options).ptx.text;
  std::ofstream(ptx) << text;
}

double childrensCpuSeconds() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         1e-6 * static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

}  // namespace

Table::Table(const Request& request, const std::string& name, Build build)
    : request_(request),
      ptxPath_(fmt::format(WARPCOUNT_BENCH_BUILD_DIR "/{}{}.ptx", name, build == Build::debug ? "_debug" : "")) {
  if (!findTool("nvcc")) {
    fmt::print("skipped: these kernels need nvcc\n");
    return;
  }
  const std::string stem = WARPCOUNT_BENCH_DIR "/kernels/" + name;
  compileIfStale(stem + ".cu", ptxPath_, build);
  module_ = loadFile(ptxPath_).module;

  std::ifstream file(stem + ".tsv");
  std::string line;
  std::getline(file, line);  // The heading.
  while (std::getline(file, line)) {
    std::vector<std::string> field = fieldsOf(line, '\t');
    field.resize(7);
    if (request.wants(field[0])) {
      rows_.push_back({field[0], field[1], field[2], field[3], fieldsOf(field[4], ' '), field[5], field[6]});
    }
  }
}

Workload Table::workload(const Row& row) const {
  Workload workload{row.name,
                    module_,
                    {.geometry = {extentOf(row.grid), extentOf(row.block)}},
                    {.referencePath = request_.referencePath}};
  LaunchBuilder(*module_, findKernel(*module_, row.kernel), 1, workload.launch).addArguments(row.arguments);
  if (row.output == "racy") return workload;
  workload.checkOutput = [row](const Launch& launch) {
    const bool ordered = row.output.starts_with("ordered");
    const std::string output = fmt::format("{} {:08x}", ordered ? "ordered" : "unordered", digestOf(launch, ordered));

    if (output != row.output)
      throw Error(fmt::format("{}: the output is `{}`, not `{}`", row.name, output, row.output));
  };
  return workload;
}

double Table::otherProgramSeconds(const Row& row) const {
  Command command{{request_.otherProgram, "run", ptxPath_, "--kernel", row.kernel, "--grid", row.grid, "--block",
                   row.block, "--threads", "1", "--no-checks", "--json", "-"}};
  command.arguments.insert(command.arguments.end(), row.arguments.begin(), row.arguments.end());
  double best = INFINITY;
  for (int run = 0; run < 3 && (run == 0 || run * best < 1); ++run) {
    // It reports wall time. On a busy machine its whole process's CPU time may be the nearer bound.
    const double before = childrensCpuSeconds();
    const double wall = nlohmann::json::parse(outputOf(command)).at("emulationSeconds");
    best = std::min({best, wall, childrensCpuSeconds() - before});
  }
  return best;
}

}  // namespace wc::bench
