// Joins a device in a user's program to the `warpcount exec` that started it.
//
// Both use a directory that WARPCOUNT_EXEC names, so that a script or a forked child between them does no harm. The
// device's options lie there in a file. Notices go through a named pipe as they arise, so a crash loses none.
#pragma once

#include <string>

#include "base/files.hpp"
#include "engine/device/options.hpp"
#include "engine/results/program_result.hpp"

namespace wc::engine {

inline constexpr const char* channelVariable = "WARPCOUNT_EXEC";

/// The program's end. `sendNotice` is false once the reader is gone.
DeviceOptions optionsOfChannel(const std::string& directory);
bool sendNotice(const std::string& directory, const Notice& notice);

class ChannelReader {
 public:
  /// Sets up the channel in an empty directory. Throws InputError.
  ChannelReader(const std::string& directory, const DeviceOptions& options);

  /// False if nothing came in that time.
  bool receive(int waitMs, const Sink& sink);

 private:
  Descriptor pipe_;
  std::string unread_;
};

}  // namespace wc::engine
