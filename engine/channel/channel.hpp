// Joins a device in a user's program to the `warpcount exec` that started it.
//
// Both use a directory that WARPCOUNT_EXEC names, so that a script or a forked child between them does no harm. The
// device's options lie there in a file. Notices go through a named pipe. Those of launches go in batches, and
// wait in a journal: a file that the process has mapped, so that the reader can take what a crash has left there.
#pragma once

#include <chrono>
#include <map>
#include <set>
#include <string>

#include "base/files.hpp"
#include "engine/device/options.hpp"
#include "engine/results/program_result.hpp"

namespace wc::engine {

struct Journal;

inline constexpr const char* channelVariable = "WARPCOUNT_EXEC";

DeviceOptions optionsOfChannel(const std::string& directory);

/// The program's end, for one process.
class ChannelWriter {
 public:
  explicit ChannelWriter(std::string directory) : directory_(std::move(directory)) {}
  ~ChannelWriter();
  ChannelWriter(const ChannelWriter&) = delete;
  ChannelWriter& operator=(const ChannelWriter&) = delete;

  /// False once the reader is seen to be gone.
  bool send(const Notice& notice);
  /// Sends what waits, and from now on each notice at once.
  void stopBatching();

 private:
  /// A kernel's latest result in the journal. A launch that gives the same again is only counted there.
  struct Latest {
    notice::LaunchEnded launch;
    size_t offset = 0;
  };

  bool openJournal();
  bool repeats(const notice::LaunchEnded& launch);
  bool flush();

  std::string directory_, journalPath_;
  Journal* journal_ = nullptr;
  bool batches_ = true;
  std::map<std::string, Latest> latest_;
  std::set<std::string> routines_;
  std::chrono::steady_clock::time_point flushedAt_ = std::chrono::steady_clock::now();
};

class ChannelReader {
 public:
  /// Sets up the channel in an empty directory. Throws InputError.
  ChannelReader(const std::string& directory, const DeviceOptions& options);

  /// False if nothing came in that time.
  bool receive(int waitMs, const Sink& sink);
  /// Once the program has ended: all that is left, in the pipe and in journals.
  void receiveRest(const Sink& sink);

 private:
  std::string directory_;
  Descriptor pipe_;
  std::string unread_;
};

}  // namespace wc::engine
