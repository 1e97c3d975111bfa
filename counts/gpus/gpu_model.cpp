#include "counts/gpus/gpu_model.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <numeric>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/embedded.hpp"
#include "base/errors.hpp"
#include "base/files.hpp"

namespace wc::counts {

EmbeddedFiles gpuModelFiles();

namespace {

constexpr int modelSchema = 1;
constexpr std::string_view modelSuffix = ".json";

struct ModelFigure {
  std::string_view key;
  uint32_t GpuModel::*member;
  uint32_t least = 1;
  uint32_t most = INT32_MAX;  ///< cudaDeviceProp holds them as int.
};

constexpr auto modelFigures = std::to_array<ModelFigure>({
    {"computeCapability", &GpuModel::computeCapability, 10, 999},
    {"multiprocessors", &GpuModel::multiprocessors, 1, 65535},
    {"threadsPerBlock", &GpuModel::threadsPerBlock, 1, 1024},
    {"threadsPerSm", &GpuModel::threadsPerSm, lanesPerWarp},
    {"warpsPerSm", &GpuModel::warpsPerSm, 1, 65535},
    {"blocksPerSm", &GpuModel::blocksPerSm, 1, 65535},
    {"barriersPerSm", &GpuModel::barriersPerSm, 0},
    {"registersPerSm", &GpuModel::registersPerSm},
    {"registersPerThread", &GpuModel::registersPerThread},
    {"registerUnit", &GpuModel::registerUnit},
    {"registerPartitions", &GpuModel::registerPartitions},
    {"sharedBytesPerSm", &GpuModel::sharedBytesPerSm},
    {"sharedBytesPerBlock", &GpuModel::sharedBytesPerBlock},
    {"reservedSharedBytes", &GpuModel::reservedSharedBytes, 0},
    {"sharedUnit", &GpuModel::sharedUnit},
    {"clockMHz", &GpuModel::clockMHz, 1, 1000000},
    {"fp32Gflops", &GpuModel::fp32Gflops},
    {"tensorGflops", &GpuModel::tensorGflops, 0},
    {"memoryMiB", &GpuModel::memoryMiB},
    {"memoryBusBits", &GpuModel::memoryBusBits},
    {"memoryGBPerSecond", &GpuModel::memoryGBPerSecond},
    {"l2Bytes", &GpuModel::l2Bytes, 0},
});

size_t editDistance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

class ModelReader {
 public:
  ModelReader(std::string_view text, std::string_view origin) : origin_(origin) {
    try {
      json_ = nlohmann::json::parse(text);
    } catch (const nlohmann::json::exception& error) {
      const std::string_view what = error.what();
      refuse(fmt::format("not JSON:{}", what.substr(what.find(']') + 1)));
    }
    if (!json_.is_object()) refuse("a GPU model is a JSON object");
  }

  GpuModel read() const {
    // A later schema may have other keys, and a misspelt key would otherwise be reported as a missing one.
    if (json_.contains("schema")) checkSchema();
    for (const auto& item : json_.items()) checkKnown(item.key());
    checkSchema();

    GpuModel model{.name = textAt("name"), .source = textAt("source")};
    for (const ModelFigure& figure : modelFigures) model.*figure.member = numberAt(figure);
    if (uint64_t{model.sharedBytesPerBlock} + model.reservedSharedBytes > model.sharedBytesPerSm) {
      refuse(R"("sharedBytesPerBlock" plus "reservedSharedBytes" is more than "sharedBytesPerSm")");
    }
    return model;
  }

 private:
  [[noreturn]] void refuse(std::string_view reason) const { throw InputError(fmt::format("{}: {}", origin_, reason)); }

  const nlohmann::json& at(std::string_view key) const {
    const auto found = json_.find(key);
    if (found == json_.end()) refuse(fmt::format("the key \"{}\" is missing", key));
    return *found;
  }

  void checkSchema() const {
    if (at("schema") == modelSchema) return;
    refuse(fmt::format("\"schema\" is {}, but this version reads {}", at("schema").dump(), modelSchema));
  }

  void checkKnown(const std::string& key) const {
    std::vector<std::string_view> keys = {"schema", "name", "source"};
    keys.reserve(keys.size() + modelFigures.size());
    for (const ModelFigure& figure : modelFigures) keys.push_back(figure.key);
    if (std::find(keys.begin(), keys.end(), key) != keys.end()) return;
    const std::string_view nearest = *std::min_element(
        keys.begin(), keys.end(), [&](auto a, auto b) { return editDistance(key, a) < editDistance(key, b); });
    if (editDistance(key, nearest) <= nearest.size() / 3) {
      refuse(fmt::format(R"(unknown key "{}"; did you mean "{}"?)", key, nearest));
    }
    refuse(fmt::format("unknown key \"{}\"; the keys are {}", key, fmt::join(keys, ", ")));
  }

  std::string textAt(std::string_view key) const {
    if (!at(key).is_string()) refuse(fmt::format("\"{}\" is {}, but it must be text", key, at(key).dump()));
    return at(key).get<std::string>();
  }

  uint32_t numberAt(const ModelFigure& figure) const {
    const nlohmann::json& value = at(figure.key);
    const double number = value.is_number() ? value.get<double>() : -1;
    if (number < figure.least || number > figure.most || number != std::floor(number)) {
      refuse(fmt::format("\"{}\" is {}, but it must be a whole number from {} to {}", figure.key, value.dump(),
                         figure.least, figure.most));
    }
    return static_cast<uint32_t>(number);
  }

  std::string_view origin_;
  nlohmann::json json_;
};

std::string modelFileNameOf(std::string_view name) {
  std::string file;
  for (const char letter : name) {
    if (letter == ' ' || letter == '-' || letter == '_') continue;
    file += static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return file.append(modelSuffix);
}

}  // namespace

Limits GpuModel::limits() const {
  return {.threadsPerBlock = threadsPerBlock,
          .sharedBytesPerBlock = sharedBytesPerBlock,
          .multiprocessors = multiprocessors,
          .blocksPerMultiprocessor = blocksPerSm,
          .threadsPerMultiprocessor = std::min(threadsPerSm, warpsPerSm * lanesPerWarp)};
}

uint32_t GpuModel::compileArchitecture() const { return computeCapability < 80 ? 75 : 80; }

uint32_t GpuModel::memoryClockKHz() const {
  const uint64_t kilobitsPerSecond = uint64_t{memoryGBPerSecond} * 8'000'000;
  return static_cast<uint32_t>(std::min<uint64_t>(kilobitsPerSecond / 2 / memoryBusBits, INT32_MAX));
}

std::vector<std::string> builtInGpuNames() {
  std::vector<std::string> names;
  names.reserve(gpuModelFiles().size());
  for (const EmbeddedFile& file : gpuModelFiles()) {
    names.emplace_back(file.name.substr(0, file.name.size() - modelSuffix.size()));
  }
  return names;
}

GpuModel loadGpuModel(std::string_view nameOrPath) {
  if (const EmbeddedFile* file = findEmbedded(gpuModelFiles(), modelFileNameOf(nameOrPath))) {
    return parseGpuModel(file->text, file->name);
  }
  const std::string path(nameOrPath);
  if (path.find_first_of("./") == std::string::npos && !isFile(path)) {
    throw InputError(fmt::format("there is no GPU model '{}'; choose one of {}, or give a .json file", path,
                                 fmt::join(builtInGpuNames(), ", ")));
  }
  return parseGpuModel(readFile(path), path);
}

GpuModel parseGpuModel(std::string_view json, std::string_view origin) { return ModelReader(json, origin).read(); }

}  // namespace wc::counts
