#include "engine/channel/channel.hpp"

#include <array>

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "engine/channel/encoding.hpp"

namespace wc::engine {
namespace {

constexpr const char *optionsFile = "/options", *noticePipe = "/notices";

}  // namespace

DeviceOptions optionsOfChannel(const std::string& directory) {
  return decode<DeviceOptions>(readFile(directory + optionsFile));
}

bool sendNotice(const std::string& directory, const Notice& notice) {
  // Opened afresh, since programs close and reuse descriptors, and locked, since there may be several processes.
  // Without O_NONBLOCK, opening would wait for ever for a reader that is gone.
  const Descriptor pipe(open((directory + noticePipe).c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC));
  if (!pipe || fcntl(pipe.get(), F_SETFL, 0) != 0) return false;
  flock(pipe.get(), LOCK_EX);
  const bool sent = pipe.write(encode(encode(notice)));  // As a string, it has its length before it.
  flock(pipe.get(), LOCK_UN);
  return sent;
}

ChannelReader::ChannelReader(const std::string& directory, const DeviceOptions& options) {
  writeFile(directory + optionsFile, encode(options));
  const std::string path = directory + noticePipe;
  // Open for writing too, so that it does not read as ended between the program's notices.
  if (mkfifo(path.c_str(), 0600) == 0) pipe_ = Descriptor(open(path.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC));
  if (!pipe_) throw InputError(fmt::format("cannot make the pipe '{}'; set TMPDIR to another folder", path));
}

bool ChannelReader::receive(int waitMs, const Sink& sink) {
  pollfd waited{pipe_.get(), POLLIN, 0};
  poll(&waited, 1, waitMs);
  std::array<char, 1 << 16> chunk;
  const ssize_t count = read(pipe_.get(), chunk.data(), chunk.size());
  if (count <= 0) return false;
  constexpr size_t header = sizeof(size_t);
  std::string_view rest = unread_.append(chunk.data(), count);
  while (rest.size() >= header && decode<size_t>(rest) <= rest.size() - header) {
    const std::string_view body = rest.substr(header, decode<size_t>(rest));
    rest.remove_prefix(header + body.size());
    sink(decode<Notice>(body));
  }
  unread_.erase(0, unread_.size() - rest.size());
  return true;
}

}  // namespace wc::engine
