// Where a lesson's GPU figures come from: the GPU in this machine, the recording of one, or nowhere.
// All that one run shows is from a single GPU and a single source.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cuda_backend/gpu.hpp"
#include "cuda_backend/recordings.hpp"
#include "lessons/figures.hpp"
#include "lessons/lesson.hpp"

namespace wc::lessons {

class GpuSource {
 public:
  using Measure = std::function<cuda::Measurement(cuda::Gpu&)>;

  /// Throws MissingError if the settings require a GPU and there is none.
  GpuSource(std::string_view lesson, const Settings& settings);

  /// What `measure` gives if there is a GPU, else the recording under `key`, else null. Valid as long as this object.
  const cuda::Measurement* obtain(const cuda::RecordingKey& key, const Measure& measure);
  /// The same for work that needs a library such as cuBLAS, whose absence is only noted.
  const cuda::Measurement* obtainIfInstalled(const cuda::RecordingKey& key, const Measure& measure);

  bool measuring() const { return gpu_.has_value(); }
  /// The GPU of all that was obtained so far; null if nothing was.
  const cuda::GpuInfo* gpu() const;
  /// The keys that open every `device` block. Call it after the last measurement.
  Json heading() const;
  /// One sentence that says where the figures are from, or that there are none. It reads the same for a run and
  /// for its recording, so that a file may hold it.
  std::string provenance() const;

  /// Lines for the user on what is missing and how to get it.
  const std::vector<std::string>& notes() const { return notes_; }
  /// Adds what was measured to the recording on disk. Returns its path, or nothing if there was nothing to keep.
  std::optional<std::string> keepRecording();

 private:
  void note(const std::string& line);

  bool required_;
  std::string path_;
  std::optional<cuda::Gpu> gpu_;
  cuda::Recordings recorded_, shown_;
  std::vector<std::string> notes_;
};

}  // namespace wc::lessons
