// What `warpcount exec` and the runtime stand-in inside the user's program tell each other.
//
// They meet in a directory that WARPCOUNT_EXEC names, so that a script or a forked child between them does no harm.
// Settings lie there in a file. Messages go through a named pipe as they arise, so a crash loses none.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "counts/gpus/gpu_model.hpp"
#include "emulator/exec/options.hpp"
#include "engine/results/result.hpp"

namespace wc::engine {

inline constexpr const char* meetingVariable = "WARPCOUNT_EXEC";
inline constexpr const char *settingsFile = "/settings", *messagePipe = "/messages";

struct Settings {
  counts::GpuModel gpu;
  uint32_t threads = 0;
  exec::Schedule schedule;
  bool referencePath = false;
  bool checks = true;
  std::optional<double> timeoutSeconds;
  std::string kernelPattern;  ///< Empty for all.
  uint64_t firstLaunch = 0, launchCount = UINT64_MAX;
};

struct Message {
  enum class Kind : uint8_t {
    launchStarted,    ///< `text` is the kernel's name.
    launchCounted,    ///< `result` and `resources`
    launchUncounted,  ///< `result` has no counts, but may have a fault.
    launchRefused,    ///< `finding`
    refusalsSeen,     ///< The program has asked for the error of the launches refused so far.
    hostMistake,      ///< `finding`
    eventsTimed,
    missingCall,  ///< `text` is its name.
    cannotRun,    ///< `text` says why. The program ends here.
  };

  Kind kind{};
  std::string text;
  Finding finding;
  LaunchResult result;
  std::optional<cuda::KernelResources> resources;
};

std::string encode(const Settings& settings);
Settings decodeSettings(std::string_view bytes);

std::string encode(const Message& message);
/// Takes the first message off `bytes`, unless it has yet to arrive whole.
std::optional<Message> takeMessage(std::string_view& bytes);

}  // namespace wc::engine
