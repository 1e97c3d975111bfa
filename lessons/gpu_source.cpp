#include "lessons/gpu_source.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/embedded.hpp"
#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/input.hpp"
#include "base/sha256.hpp"
#include "lessons/prose.hpp"

namespace wc::lessons {

/// data/recordings/, by file name.
EmbeddedFiles lessonRecordings();

GpuSource::GpuSource(std::string_view lesson, const Settings& settings) : required_(settings.gpu == GpuUse::require) {
  const std::string name = fmt::format("{}.json", lesson);
  if (!settings.recordingFolder.empty()) path_ = settings.recordingFolder + '/' + name;
  if (!path_.empty() && isFile(path_)) {
    recorded_.load(readJsonText(path_), path_);
  } else if (const EmbeddedFile* embedded = findEmbedded(lessonRecordings(), name)) {
    recorded_.load(embedded->text, name);
  }

  if (settings.gpu == GpuUse::off) return;
  try {
    gpu_.emplace();
  } catch (const MissingError& error) {
    if (required_) throw;
    note(error.what());
  }
}

const cuda::Measurement* GpuSource::obtain(const cuda::RecordingKey& key, const Measure& measure) {
  if (const cuda::Measurement* known = shown_.find(key)) return known;
  if (gpu_) {
    try {
      shown_.add(key, measure(*gpu_));
      note(shown_.find(key)->countersMissing);
      return shown_.find(key);
    } catch (const MissingError& error) {
      // A driver too old for our PTX is as good as no GPU.
      if (required_ || gpu() != nullptr) throw;
      note(error.what());
      gpu_.reset();
    }
  }
  const cuda::Measurement* recording = recorded_.find(key);
  if (recording == nullptr || (gpu() != nullptr && recording->gpu != *gpu())) return nullptr;
  shown_.add(key, *recording);
  return shown_.find(key);
}

const cuda::Measurement* GpuSource::obtainIfInstalled(const cuda::RecordingKey& key, const Measure& measure) {
  if (!gpu_) return obtain(key, measure);
  try {
    shown_.add(key, measure(*gpu_));
  } catch (const MissingError& error) {
    note(error.what());
  }
  return shown_.find(key);
}

const cuda::GpuInfo* GpuSource::gpu() const {
  return shown_.all().empty() ? nullptr : &shown_.all().begin()->second.gpu;
}

Json GpuSource::heading() const {
  if (gpu() == nullptr) {
    return {{"source", "none"}, {"gpu", nullptr}, {"driver", nullptr}, {"date", nullptr}, {"fingerprint", nullptr}};
  }
  constexpr size_t fingerprintDigits = 16;
  std::string latestDate;
  for (const auto& entry : shown_.all()) latestDate = std::max(latestDate, entry.second.date);
  return {{"source", measuring() ? "measured" : "recorded"},
          {"gpu", gpu()->name},
          {"driver", gpu()->driver},
          {"date", latestDate},
          {"fingerprint", sha256(shown_.toJson()).substr(0, fingerprintDigits)}};
}

std::string GpuSource::provenance() const {
  return commonProse(gpu() == nullptr ? "device.none" : "device.provenance", heading());
}

std::optional<std::string> GpuSource::keepRecording() {
  if (!measuring() || gpu() == nullptr || path_.empty()) return std::nullopt;
  for (const auto& [key, measurement] : shown_.all()) recorded_.add(key, measurement);
  writeFile(path_, recorded_.toJson());
  return path_;
}

void GpuSource::note(const std::string& line) {
  if (!line.empty() && std::ranges::find(notes_, line) == notes_.end()) notes_.push_back(line);
}

}  // namespace wc::lessons
