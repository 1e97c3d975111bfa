// What a user may choose about a run of a lesson.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace wc::lessons {

enum class GpuUse : uint8_t {
  automatic,  ///< Measure if there is a GPU, and otherwise show the recording.
  off,        ///< Never touch a GPU. The recording is still shown.
  require,
};

struct Settings {
  std::vector<uint32_t> sizes;  ///< Ascending.
  uint32_t seed = 1;
  uint32_t threads = 0;  ///< 0 for every core.
  GpuUse gpu = GpuUse::automatic;
  std::string recordingFolder;  ///< Where recordings are read and kept. If empty, the embedded ones are read.
  std::function<void(std::string_view activity, double fraction)> progress;
};

}  // namespace wc::lessons
