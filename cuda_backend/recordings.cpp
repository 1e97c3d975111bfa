#include "cuda_backend/recordings.hpp"

#include <cmath>
#include <cstdlib>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "base/errors.hpp"
#include "base/sha256.hpp"
#include "cuda_backend/ptx_outline.hpp"

namespace wc::cuda {
namespace {

using RecordingJson = nlohmann::ordered_json;

constexpr std::string_view recordingsFormat = "warpcount-recordings";
constexpr int recordingsVersion = 1;

std::string workOfBuffer(const Buffer& buffer) {
  return fmt::format("{}[{}]", nameOf(buffer.type), fmt::join(buffer.shape, "x"));
}

/// As one little-endian number.
std::string workOfScalar(const Scalar& scalar) {
  std::string text = "0x";
  for (size_t index = scalar.bytes.size(); index-- > 0;) {
    text += fmt::format("{:02x}", std::to_integer<int>(scalar.bytes[index]));
  }
  return text;
}

/// "naive<<<4x4x1, 16x16x1, 0>>>(f32[64x64], f32[64x64], f32[64x64], 0x00000040)"
std::string workOfLaunch(const Launch& launch) {
  std::vector<std::string> arguments;
  arguments.reserve(launch.arguments.size());
  for (const Argument& argument : launch.arguments) {
    const auto* buffer = std::get_if<Buffer>(&argument);
    arguments.push_back(buffer != nullptr ? workOfBuffer(*buffer) : workOfScalar(std::get<Scalar>(argument)));
  }
  const Dim3 grid = launch.geometry.grid, block = launch.geometry.block;
  std::string work = fmt::format("{}<<<{}x{}x{}, {}x{}x{}, {}>>>({})", launch.kernel, grid.x, grid.y, grid.z, block.x,
                                 block.y, block.z, launch.geometry.dynamicSharedBytes, fmt::join(arguments, ", "));
  for (const Buffer& symbol : launch.symbols) work += fmt::format(" {}={}", symbol.name, workOfBuffer(symbol));
  return work;
}

RecordingJson recordingToJson(const RecordingKey& key, const Measurement& measured) {
  const GpuInfo& gpu = measured.gpu;
  RecordingJson entry = {{"work", key.work}, {"inputs", key.inputs}, {"ptx", key.ptx}, {"date", measured.date}};
  entry["gpu"] = {{"name", gpu.name},
                  {"driver", gpu.driver},
                  {"architecture", gpu.architecture},
                  {"multiprocessors", gpu.multiprocessors},
                  {"clockKhz", gpu.clockKhz},
                  {"l2Bytes", gpu.l2Bytes}};
  if (const auto& timing = measured.timing) {
    entry["timing"] = {{"medianMs", timing->medianMs},
                       {"minMs", timing->minMs},
                       {"maxMs", timing->maxMs},
                       {"batches", timing->batches},
                       {"launchesPerBatch", timing->launchesPerBatch}};
  }
  if (!measured.counters.empty()) entry["counters"] = measured.counters;
  if (!measured.countersOptimized.empty()) entry["countersOptimized"] = measured.countersOptimized;
  if (!measured.countersMissing.empty()) entry["countersMissing"] = measured.countersMissing;
  if (!measured.outputDigest.empty()) entry["outputDigest"] = measured.outputDigest;
  // JSON has no number for the NaN or infinity that a wrong output gives a checker.
  for (const auto& [name, value] : measured.checks) {
    entry["checks"][name] = std::isfinite(value) ? RecordingJson(value) : RecordingJson(fmt::format("{}", value));
  }
  return entry;
}

Measurement measurementFromJson(const RecordingJson& entry) {
  const RecordingJson& gpu = entry.at("gpu");
  Measurement measured{.gpu = {gpu.at("name"), gpu.at("driver"), gpu.at("architecture"), gpu.at("multiprocessors"),
                               gpu.at("clockKhz"), gpu.at("l2Bytes")},
                       .date = entry.at("date"),
                       .counters = entry.value("counters", Counters()),
                       .countersOptimized = entry.value("countersOptimized", Counters()),
                       .countersMissing = entry.value("countersMissing", ""),
                       .outputDigest = entry.value("outputDigest", "")};
  if (const auto timing = entry.find("timing"); timing != entry.end()) {
    measured.timing = {timing->at("medianMs"), timing->at("minMs"), timing->at("maxMs"), timing->at("batches"),
                       timing->at("launchesPerBatch")};
  }
  const RecordingJson checks = entry.value("checks", RecordingJson::object());
  for (const auto& [name, value] : checks.items()) {
    measured.checks[name] =
        value.is_string() ? std::strtod(value.get<std::string>().c_str(), nullptr) : value.get<double>();
  }
  return measured;
}

}  // namespace

std::string hashOfPtx(std::string_view text) {
  Sha256 hash;
  for (const std::string_view word : ptxCodeWords(text)) hash.add(word).add(" ");
  return hash.hex();
}

std::string digestOfBuffers(const Launch& launch) {
  Sha256 digest;
  for (const Buffer* buffer : buffersOf(launch))
    digest.add(std::to_string(buffer->bytes.size()) + ':').add(buffer->bytes);
  return digest.hex();
}

RecordingKey RecordingKey::of(const Ptx& ptx, const Launch& launch) { return of(ptx, launch, digestOfBuffers(launch)); }

RecordingKey RecordingKey::of(const Ptx& ptx, const Launch& launch, std::string recipe) {
  return {workOfLaunch(launch), std::move(recipe), hashOfPtx(ptx.text)};
}

RecordingKey RecordingKey::ofSgemm(uint32_t n, std::string recipe) {
  return {fmt::format("cuBLAS sgemm, n = {}", n), std::move(recipe), ""};
}

RecordingKey RecordingKey::ofCopy(uint64_t bytes) { return {fmt::format("copy of {} bytes", bytes), "", ""}; }

void Recordings::load(std::string_view json, std::string_view name) {
  std::map<RecordingKey, Measurement> loaded;
  try {
    const RecordingJson file = RecordingJson::parse(json);
    if (!file.is_object() || file.value("format", "") != recordingsFormat) {
      throw InputError(fmt::format("{} is not a file of recordings", name));
    }
    if (const int version = file.at("version"); version != recordingsVersion) {
      throw InputError(fmt::format("{} holds recordings of version {}, but this warpcount reads version {}", name,
                                   version, recordingsVersion));
    }
    for (const RecordingJson& entry : file.at("recordings")) {
      loaded[{entry.at("work"), entry.at("inputs"), entry.at("ptx")}] = measurementFromJson(entry);
    }
  } catch (const RecordingJson::exception& error) {
    throw InputError(fmt::format("the recordings in {} are damaged: {}", name, error.what()));
  }
  for (auto& [key, measurement] : loaded) measurements_[key] = std::move(measurement);
}

std::string Recordings::toJson() const {
  RecordingJson entries = RecordingJson::array();
  for (const auto& [key, measurement] : measurements_) entries.push_back(recordingToJson(key, measurement));
  const RecordingJson file = {{"format", recordingsFormat}, {"version", recordingsVersion}, {"recordings", entries}};
  return file.dump(1, ' ', false, RecordingJson::error_handler_t::replace) + '\n';
}

const Measurement* Recordings::find(const RecordingKey& key) const {
  const auto found = measurements_.find(key);
  return found == measurements_.end() ? nullptr : &found->second;
}

void Recordings::add(const RecordingKey& key, Measurement measurement) {
  std::erase_if(measurements_,
                [&](const auto& held) { return held.first.work == key.work && held.first.inputs == key.inputs; });
  measurements_.emplace(key, std::move(measurement));
}

}  // namespace wc::cuda
