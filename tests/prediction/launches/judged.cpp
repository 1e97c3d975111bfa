#include "tests/prediction/launches/judged.hpp"

#include <array>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "counts/estimator.hpp"
#include "emulator/exec/device.hpp"

namespace wc::test {
namespace {

constexpr std::string_view predictionFolder = WARPCOUNT_SOURCE_DIR "/tests/prediction/";

std::map<std::string, TableRow> recorded(const std::string& file) {
  const std::string path = std::string(predictionFolder) + "recorded/" + file + ".tsv";
  std::map<std::string, TableRow> rows;
  if (!isFile(path)) return rows;
  for (const TableRow& row : readTable(path)) rows[row.at("name")] = row;
  return rows;
}

Built builtOf(const TableRow& row, const Geometry& geometry) {
  const auto figure = [&](const char* key) { return static_cast<uint32_t>(std::stoul(row.at(key))); };
  return {{static_cast<uint32_t>(geometry.block.volume()), figure("registers"),
           figure("staticSharedBytes") + geometry.dynamicSharedBytes},
          figure("spillStoreBytes"),
          figure("spillLoadBytes")};
}

/// The device's own allocations take no memory until they are touched.
DeviceLaunch placeOn(exec::Device& device, Launch& launch) {
  for (Argument& argument : launch.arguments) {
    const auto* buffer = std::get_if<Buffer>(&argument);
    if (buffer == nullptr || !buffer->bytes.empty()) continue;
    argument =
        Scalar::of(device.memory().allocate(buffer->name, buffer->shape.front() * bytesOf(buffer->type)).address);
  }
  return attachArguments(device.memory(), launch);
}

}  // namespace

std::map<std::string, std::vector<Judged>> judge(const std::string& table, std::span<const std::string> gpus,
                                                 const std::string& ptxFolder) {
  const auto resources = recorded("resources");
  std::map<std::string, std::map<std::string, TableRow>> times, counters;
  std::map<std::string, GpuModel> models;
  for (const std::string& gpu : gpus) {
    models.emplace(gpu, loadGpuModel(gpu));
    times[gpu] = recorded(gpu + ".times");
    counters[gpu] = recorded(gpu + ".counters");
  }
  std::map<std::string, std::vector<Judged>> judged;
  for (const TableRow& row : readTable(std::string(predictionFolder) + "launches/" + table + ".tsv")) {
    ListedLaunch listed = launchOf(row, ptxFolder);
    const uint64_t blocks = listed.launch.geometry.grid.volume(),
                   emulated = listed.emulated != 0 ? listed.emulated : blocks;
    exec::Device device;
    Tally tally(true);
    Tracer tracer;
    // A little off the middle, which is the edge of a row in most grids.
    const uint64_t together = row.contains("shared") ? emulated : 1;  // They may be a cluster.
    const uint64_t first = (blocks - emulated) * 10 / 21 / together * together;
    const EmulationOptions options{.threads = 1, .workgroups = WorkgroupRange{first, emulated}};
    const Emulation emulation = device.launch(device.load(listed.module), placeOn(device, listed.launch), options,
                                              std::array<Analysis*, 2>{&tally, &tracer});
    if (!emulation.findings.empty()) throw Error(listed.name + " has a finding");
    const Built built = builtOf(resources.at(listed.name), listed.launch.geometry);
    for (const std::string& gpu : gpus) {
      if (!times[gpu].contains(listed.name)) continue;
      judged[gpu].push_back({listed.name, listed.family,
                             estimateOf({tally.program(), tally.profile().sites, tracer.traces(), emulated, blocks,
                                         true, tracer.imbalance()},
                                        built, models.at(gpu)),
                             static_cast<double>(blocks) / static_cast<double>(emulated),
                             std::stod(times[gpu].at(listed.name).at("microseconds")), counters[gpu][listed.name]});
    }
  }
  return judged;
}

}  // namespace wc::test
