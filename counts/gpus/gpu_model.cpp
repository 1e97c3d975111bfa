#include "counts/gpus/gpu_model.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <iterator>
#include <numeric>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/embedded.hpp"
#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/input.hpp"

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

nlohmann::json modelObject(std::string_view text) {
  try {
    nlohmann::json json = nlohmann::json::parse(text);
    if (!json.is_object()) throw InputError("a GPU model is a JSON object");
    return json;
  } catch (const nlohmann::json::exception& error) {
    const std::string_view what = error.what();
    throw InputError(fmt::format("not JSON:{}", what.substr(what.find(']') + 1)));
  }
}

const nlohmann::json& valueAt(const nlohmann::json& json, std::string_view key) {
  const auto found = json.find(key);
  if (found == json.end()) throw InputError(fmt::format("the key \"{}\" is missing", key));
  return *found;
}

void checkSchema(const nlohmann::json& schema) {
  if (schema == modelSchema) return;
  throw InputError(fmt::format("\"schema\" is {}, but this version reads {}", schema.dump(), modelSchema));
}

void checkKnown(std::string_view key, const std::vector<std::string_view>& keys) {
  if (std::ranges::find(keys, key) != keys.end()) return;
  const std::string_view nearest = std::ranges::min(keys, {}, [&](auto known) { return editDistance(key, known); });

  if (editDistance(key, nearest) <= nearest.size() / 3) {
    throw InputError(fmt::format(R"(unknown key "{}"; did you mean "{}"?)", key, nearest));
  }
  throw InputError(fmt::format("unknown key \"{}\"; the keys are {}", key, fmt::join(keys, ", ")));
}

std::string textAt(const nlohmann::json& json, std::string_view key) {
  const nlohmann::json& value = valueAt(json, key);
  if (!value.is_string()) throw InputError(fmt::format("\"{}\" is {}, but it must be text", key, value.dump()));
  return value.get<std::string>();
}

uint32_t numberAt(const nlohmann::json& json, const ModelFigure& figure) {
  const nlohmann::json& value = valueAt(json, figure.key);
  const double number = value.is_number() ? value.get<double>() : -1;
  if (number >= figure.least && number <= figure.most && number == std::floor(number))
    return static_cast<uint32_t>(number);
  throw InputError(fmt::format("\"{}\" is {}, but it must be a whole number from {} to {}", figure.key, value.dump(),
                               figure.least, figure.most));
}

Rates ratesIn(const nlohmann::json& json) {
  if (!json.is_object()) throw InputError("it must be an object, as `warpcount calibrate` writes it");
  std::vector<std::string_view> keys;
  std::ranges::transform(rateFigures(), std::back_inserter(keys), &RateFigure::key);
  for (const auto& item : json.items()) checkKnown(item.key(), keys);
  Rates rates;
  for (const RateFigure& figure : rateFigures()) {
    const nlohmann::json& value = valueAt(json, figure.key);
    if (!value.is_number() || value.get<double>() <= 0) {
      throw InputError(fmt::format("\"{}\" is {}, but it must be a number above 0", figure.key, value.dump()));
    }
    rates.*figure.member = value.get<double>();
  }
  return rates;
}

/// The default model's rates, each moved as far as the peak that it belongs to. Latencies keep their cycles.
Rates guessedRates(const GpuModel& gpu) {
  static const GpuModel known = loadGpuModel();
  const auto perCycle = [](const GpuModel& model, double peak) { return peak / model.clockMHz; };
  const auto ofGpu = [&](double own, double theirs) { return perCycle(gpu, own) / perCycle(known, theirs); };
  const double sms = static_cast<double>(gpu.multiprocessors) / known.multiprocessors;

  Rates rates = known.rates;
  rates.float32Cycles /= ofGpu(gpu.fp32Gflops, known.fp32Gflops) / sms;
  rates.float64Cycles /= ofGpu(gpu.fp64Gflops(), known.fp64Gflops()) / sms;
  rates.float16Cycles /= ofGpu(gpu.fp16Gflops(), known.fp16Gflops()) / sms;
  // Before Hopper, mma reaches the peak.
  const double tensorPeak = 1e3 * perCycle(gpu, std::max(gpu.tensorGflops, gpu.fp32Gflops)) / gpu.multiprocessors;
  rates.tensorFlopsPerCycle = std::min(rates.tensorFlopsPerCycle, tensorPeak);
  // Hopper's mma has no circuits for 8-bit floats, and converts them to halves.
  if (gpu.computeCapability != 90) rates.tensor8FlopsPerCycle = 2 * rates.tensorFlopsPerCycle;
  rates.warpgroupFlopsPerCycle *= ofGpu(std::max(gpu.tensorGflops, gpu.fp32Gflops), known.tensorGflops) / sms;
  for (double* rate : {&rates.l2ReadSectorsPerCycle, &rates.l2ReadLinesPerCycle, &rates.l2WriteSectorsPerCycle,
                       &rates.l2AtomicSectorsPerCycle, &rates.l2SharedSectorsPerCycle, &rates.blocksPerMicrosecond}) {
    *rate *= sms;
  }
  for (double* rate : {&rates.dramReadBytesPerCycle, &rates.dramCopyBytesPerCycle, &rates.dramLinesPerCycle}) {
    *rate *= ofGpu(gpu.memoryGBPerSecond, known.memoryGBPerSecond);
  }
  rates.l2UsableBytes *= std::max(1.0, static_cast<double>(gpu.l2Bytes)) / known.l2Bytes;
  return rates;
}

GpuModel modelIn(const nlohmann::json& json) {
  // A later schema may have other keys, and a misspelt key would otherwise be reported as a missing one.
  if (json.contains("schema")) checkSchema(json["schema"]);
  std::vector<std::string_view> keys = {"schema", "name", "source", "calibration", "rates"};
  std::ranges::transform(modelFigures, std::back_inserter(keys), &ModelFigure::key);
  for (const auto& item : json.items()) checkKnown(item.key(), keys);
  checkSchema(valueAt(json, "schema"));
  GpuModel model{.name = textAt(json, "name"), .source = textAt(json, "source")};
  for (const ModelFigure& figure : modelFigures) model.*figure.member = numberAt(json, figure);
  if (json.contains("calibration")) model.calibration = textAt(json, "calibration");
  model.rates = json.contains("rates") || model.isCalibrated()
                    ? inContext("\"rates\"", [&] { return ratesIn(valueAt(json, "rates")); })
                    : guessedRates(model);
  if (uint64_t{model.sharedBytesPerBlock} + model.reservedSharedBytes <= model.sharedBytesPerSm) return model;
  throw InputError(R"("sharedBytesPerBlock" plus "reservedSharedBytes" is more than "sharedBytesPerSm")");
}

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

uint32_t GpuModel::l1AndSharedBytes() const { return sharedBytesPerSm + ((computeCapability < 80 ? 32 : 28) << 10); }

// Both follow the CUDA programming guide's table of arithmetic throughput.
double GpuModel::fp64Gflops() const {
  const bool isForDataCentres = computeCapability % 10 == 0 && computeCapability < 110;
  return fp32Gflops / (isForDataCentres ? 2.0 : computeCapability < 80 ? 32.0 : 64.0);
}

double GpuModel::fp16Gflops() const {
  return fp32Gflops * (computeCapability == 80 ? 4.0 : computeCapability < 80 || computeCapability == 90 ? 2.0 : 1.0);
}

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
    if (nameOrPath != defaultGpuName) return parseGpuModel(file->text, file->name);
    static const GpuModel usual = parseGpuModel(file->text, file->name);  // Each command starts with it.
    return usual;
  }
  const std::string path(nameOrPath);
  if (path.find_first_of("./") == std::string::npos && !isFile(path)) {
    throw InputError(fmt::format("there is no GPU model '{}'; choose one of {}, or give a .json file", path,
                                 fmt::join(builtInGpuNames(), ", ")));
  }
  return parseGpuModel(readJsonText(path), path);
}

GpuModel parseGpuModel(std::string_view json, std::string_view origin) {
  return inContext(std::string(origin), [&] { return modelIn(modelObject(json)); });
}

std::string fileTextOf(const GpuModel& model) {
  nlohmann::ordered_json json = {{"schema", modelSchema}, {"name", model.name}, {"source", model.source}};
  for (const ModelFigure& figure : modelFigures) json[std::string(figure.key)] = model.*figure.member;
  if (model.isCalibrated()) {
    json["calibration"] = model.calibration;
    for (const RateFigure& figure : rateFigures()) json["rates"][std::string(figure.key)] = model.rates.*figure.member;
  }
  return json.dump(2) + '\n';
}

}  // namespace wc::counts
