#include "engine/diff/stored_result.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/errors.hpp"
#include "base/input.hpp"

namespace wc::engine {
namespace {

using StoredJson = nlohmann::ordered_json;

/// Null where the key is absent, which reads as an empty list or object.
const StoredJson& optionalAt(const StoredJson& object, const char* key) {
  static const StoredJson absent;
  return object.contains(key) ? object[key] : absent;
}

SourceLine placeIn(const StoredJson& json) { return {json.at("file"), json.at("line")}; }
Dim3 extentsIn(const StoredJson& json) { return {json.at(0), json.at(1), json.at(2)}; }

uint64_t countIn(const StoredJson& json, std::string_view key) {
  if (!json.is_number_unsigned()) throw InputError(fmt::format("'{}' is not a whole number of 0 or more", key));
  return json;
}

void readFindings(const StoredJson& owner, std::vector<StoredRemark>& remarks) {
  for (const StoredJson& finding : optionalAt(owner, "findings")) {
    remarks.push_back({finding.at("kind"), finding.at("severity"), finding.at("message")});
    if (!finding.at("sites").empty()) remarks.back().place = placeIn(finding["sites"].at(0));
  }
}

counts::Counts countsIn(const StoredJson& json) {
  counts::Counts read;
  for (const counts::Metric& metric : counts::metrics()) {
    if (const auto count = json.find(metric.key); count != json.end())
      read.*metric.member = countIn(*count, metric.key);
  }
  return read;
}

void readLines(const StoredJson& json, StoredKernel& kernel) {
  for (const StoredJson& line : optionalAt(json, "lines")) {
    StoredLine& stored = kernel.lines.emplace_back(StoredLine{placeIn(line), line.value("text", "")});
    stored.counts = countsIn(line.at("counts"));
    if (line.contains("optimized")) stored.optimized = countsIn(line["optimized"]);
    stored.microseconds = line.value("microseconds", 0.0);
    for (const StoredJson& advice : optionalAt(line, "advice")) {
      kernel.remarks.push_back({advice.at("kind"), "advice", advice.at("cause"), stored.source});
    }
  }
}

void readFigures(const StoredJson& json, StoredKernel& kernel) {
  for (const auto& count : json.at("counts").items()) {
    kernel.figures.push_back({count.key(), countIn(count.value(), count.key())});
  }
  for (const char* group : {"optimized", "memory"}) {
    for (const auto& figure : optionalAt(json, group).items()) {
      if (!figure.value().is_number_unsigned()) continue;
      kernel.figures.push_back({fmt::format("{}.{}", group, figure.key()), figure.value()});
    }
  }
  if (const StoredJson& prediction = optionalAt(json, "prediction"); prediction.contains("microseconds")) {
    kernel.prediction = {prediction["microseconds"], prediction.at("limitedBy"), prediction.at("gpu")};
  }
  if (const StoredJson& device = optionalAt(json, "device"); device.contains("medianMs")) {
    kernel.measured = {device["medianMs"].get<double>() * 1e3, device.at("gpu")};
  }
  if (const StoredJson& occupancy = optionalAt(json, "occupancy"); !occupancy.is_null()) {
    kernel.occupancy = {occupancy.at("fraction"), std::nullopt, occupancy.at("sharedBytes"), occupancy.at("limitedBy"),
                        occupancy.at("gpu")};
    if (!occupancy.at("registers").is_null()) kernel.occupancy->registers = occupancy["registers"].get<uint64_t>();
  }
}

StoredKernel readKernel(const StoredJson& json, const std::string& lets) {
  const StoredJson& launch = json.at("launch");
  StoredKernel kernel{.name = json.at("kernel"),
                      .entry = launch.at("entry"),
                      .lets = lets,
                      .geometry = {extentsIn(launch.at("grid")), extentsIn(launch.at("block"))},
                      .launches = json.at("launches"),
                      .partial = launch.at("partial")};
  readFigures(json, kernel);
  readFindings(json, kernel.remarks);
  readLines(json, kernel);
  return kernel;
}

void readRun(const StoredJson& run, StoredResult& result) {
  std::string lets;
  for (const auto& let : optionalAt(run, "let").items()) {
    lets += fmt::format("{}{} = {}", lets.empty() ? "" : ", ", let.key(), let.value().dump());
  }
  if (!run.contains("kernels")) return result.kernels.push_back(readKernel(run, lets));
  for (const StoredJson& kernel : run["kernels"]) result.kernels.push_back(readKernel(kernel, lets));
  readFindings(run, result.remarks);
}

/// The library's message, without its own number for it.
std::string_view wordsOf(const StoredJson::exception& error) {
  const std::string_view text = error.what();
  return text.substr(text.find(' ') + 1);
}

}  // namespace

StoredResult storedResultOf(const StoredJson& result) {
  StoredResult stored;
  if (!result.contains("runs")) readRun(result, stored);
  for (const StoredJson& run : optionalAt(result, "runs")) readRun(run, stored);
  return stored;
}

StoredResult readResult(const std::string& path) {
  constexpr int newestSchema = 1;
  const std::string text = readJsonText(path);
  return inContext(fmt::format("'{}' is not a result of run, compare or exec", path), [&] {
    try {
      const StoredJson json = StoredJson::parse(text);
      if (!json.contains("schema") || !(json.contains("launch") || json.contains("program") || json.contains("runs"))) {
        throw InputError("their --json option writes one");
      }
      if (json["schema"].get<int>() > newestSchema) throw InputError("its schema is that of a later release");
      StoredResult result = storedResultOf(json);
      result.path = path;
      return result;
    } catch (const StoredJson::exception& error) {
      throw InputError(std::string(wordsOf(error)));
    }
  });
}

}  // namespace wc::engine
