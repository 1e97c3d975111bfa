#include "engine/channel/channel.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "engine/channel/encoding.hpp"

namespace wc::engine {

struct Journal {
  std::array<char, 4096> runningKernel;  ///< Ends at a zero.
  size_t usedBytes;
  std::array<char, 1 << 20> entries;
};

namespace {

constexpr const char *optionsFile = "/options", *noticePipe = "/notices", *journalStart = "journal-";

/// Comes before each notice, in the pipe as in a journal.
struct EntryHeader {
  size_t bytes = 0;
  uint64_t repeats = 0;  ///< Further launches with the same result,
  double seconds = 0;    ///< and their time.
};

std::string entryOf(const Notice& notice) {
  const std::string body = encode(notice);
  return encode(EntryHeader{body.size()}) + body;
}

/// By doubling, since there may be millions.
void addRepeats(LaunchResult& result, const EntryHeader& header) {
  LaunchResult power = result;
  const double seconds = result.emulationSeconds + header.seconds;
  for (uint64_t left = header.repeats; left != 0; left /= 2) {
    if (left % 2 != 0) result.add(power);
    power.add(LaunchResult(power));
  }
  result.emulationSeconds = seconds;
}

/// Gives the bytes after the last whole entry.
std::string_view readEntries(std::string_view bytes, const Sink& sink) {
  while (bytes.size() >= sizeof(EntryHeader)) {
    const auto header = decode<EntryHeader>(bytes);
    if (header.bytes > bytes.size() - sizeof header) break;
    Notice notice = decode<Notice>(bytes.substr(sizeof header, header.bytes));
    bytes.remove_prefix(sizeof header + header.bytes);
    if (auto* ended = std::get_if<notice::LaunchEnded>(&notice); ended != nullptr && header.repeats != 0)
      addRepeats(ended->result, header);
    sink(std::move(notice));
  }
  return bytes;
}

bool writeToPipe(const std::string& directory, std::string_view entries) {
  // Opened afresh, since programs close and reuse descriptors, and locked, since there may be several processes.
  // Without O_NONBLOCK, opening would wait for ever for a reader that is gone.
  const Descriptor pipe(open((directory + noticePipe).c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC));
  if (!pipe || fcntl(pipe.get(), F_SETFL, 0) != 0) return false;
  flock(pipe.get(), LOCK_EX);
  const bool sent = pipe.write(entries);
  flock(pipe.get(), LOCK_UN);
  return sent;
}

/// The samples of addresses may differ: a kernel's report shows only one. So may the cache traffic, which is a
/// prediction.
bool isSameOutcome(const LaunchResult& a, const LaunchResult& b) {
  const auto isSameSite = [](const counts::SiteCounts& x, const counts::SiteCounts& y) {
    return x.counts == y.counts && x.ptxLine == y.ptxLine && x.source == y.source;
  };
  return a.buffers.empty() && a.findings.empty() && b.findings.empty() && a.geometry == b.geometry &&
         a.variant == b.variant && a.checks == b.checks && a.inexact == b.inexact &&
         std::ranges::equal(a.sites, b.sites, isSameSite);
}

}  // namespace

DeviceOptions optionsOfChannel(const std::string& directory) {
  return decode<DeviceOptions>(readFile(directory + optionsFile));
}

ChannelWriter::~ChannelWriter() {
  if (journal_ != nullptr) munmap(journal_, sizeof(Journal));
}

bool ChannelWriter::openJournal() {
  if (journal_ != nullptr || !batches_) return batches_;
  journalPath_ = fmt::format("{}/{}{:010}-XXXXXX", directory_, journalStart, getpid());
  const Descriptor file(mkostemp(journalPath_.data(), O_CLOEXEC));
  // With its room taken now, a full disk cannot crash a later store.
  void* pages = file && posix_fallocate(file.get(), 0, sizeof(Journal)) == 0
                    ? mmap(nullptr, sizeof(Journal), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0)
                    : MAP_FAILED;
  batches_ = pages != MAP_FAILED;
  if (batches_) journal_ = static_cast<Journal*>(pages);
  return batches_;
}

bool ChannelWriter::repeats(const notice::LaunchEnded& launch) {
  const auto found = latest_.find(launch.result.entry);
  if (found == latest_.end() || found->second.launch.counted != launch.counted ||
      !isSameOutcome(found->second.launch.result, launch.result)) {
    return false;
  }
  char* place = &journal_->entries[found->second.offset];
  auto header = decode<EntryHeader>({place, sizeof(EntryHeader)});
  ++header.repeats;
  header.seconds += launch.result.emulationSeconds;
  std::memcpy(place, &header, sizeof header);
  return true;
}

bool ChannelWriter::send(const Notice& notice) {
  if (const auto* routine = std::get_if<notice::RoutineRan>(&notice);
      routine != nullptr && !routines_.insert(routine->name).second)
    return true;
  const auto* started = std::get_if<notice::LaunchStarted>(&notice);
  const auto* ended = std::get_if<notice::LaunchEnded>(&notice);
  if ((started == nullptr && ended == nullptr) || !openJournal())
    return flush() && writeToPipe(directory_, entryOf(notice));

  auto& running = journal_->runningKernel;
  running[started != nullptr ? started->kernel.copy(running.data(), running.size() - 1) : 0] = '\0';
  if (started != nullptr) return true;
  if (!repeats(*ended)) {
    const std::string entry = entryOf(notice);
    if (entry.size() > journal_->entries.size() - journal_->usedBytes) return flush() && writeToPipe(directory_, entry);
    latest_[ended->result.entry] = {*ended, journal_->usedBytes};
    journal_->usedBytes += entry.copy(&journal_->entries[journal_->usedBytes], entry.size());
  }
  // Now and then all the same, to learn whether the reader is still there.
  return std::chrono::steady_clock::now() - flushedAt_ < std::chrono::seconds(1) || flush();
}

bool ChannelWriter::flush() {
  flushedAt_ = std::chrono::steady_clock::now();
  if (journal_ == nullptr || journal_->usedBytes == 0) return true;
  const bool sent = writeToPipe(directory_, {journal_->entries.data(), journal_->usedBytes});
  journal_->usedBytes = 0;
  latest_.clear();
  return sent;
}

void ChannelWriter::stopBatching() {
  flush();
  if (std::exchange(batches_, false) && journal_ != nullptr && journal_->runningKernel[0] == '\0')
    unlink(journalPath_.c_str());
}

ChannelReader::ChannelReader(const std::string& directory, const DeviceOptions& options) : directory_(directory) {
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
  unread_.append(chunk.data(), count);
  unread_.erase(0, unread_.size() - readEntries(unread_, sink).size());
  return true;
}

void ChannelReader::receiveRest(const Sink& sink) {
  while (receive(0, sink)) continue;
  std::set<std::string> paths;
  for (const auto& file : std::filesystem::directory_iterator(directory_)) {
    if (file.path().filename().string().starts_with(journalStart)) paths.insert(file.path());
  }
  std::string interrupted;
  for (const std::string& path : paths) {
    std::string bytes;
    if (!Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC)).readToEnd(bytes) || bytes.size() != sizeof(Journal))
      continue;
    const std::string_view journal = bytes;
    readEntries(
        journal.substr(offsetof(Journal, entries), decode<size_t>(journal.substr(offsetof(Journal, usedBytes)))), sink);
    if (journal[0] != '\0') interrupted = journal.substr(0, journal.find('\0'));
  }
  if (!interrupted.empty()) sink(notice::LaunchStarted{interrupted});
}

}  // namespace wc::engine
