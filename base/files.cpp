#include "base/files.hpp"

#include <array>
#include <atomic>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <system_error>

#include <fcntl.h>
#include <fmt/format.h>
#include <ftw.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/errors.hpp"
#include "base/input.hpp"
#include "base/signals.hpp"
#include "base/terminal.hpp"

namespace wc::inline base {
namespace {

[[noreturn]] void failOnFile(std::string_view verb, const std::string& path, int error = errno) {
  throw InputError(fmt::format("cannot {} '{}': {}", verb, path, std::generic_category().message(error)));
}

std::optional<struct stat> statusOfFile(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 ? std::optional(status) : std::nullopt;
}

/// With its final slash.
std::string folderOfFile(const std::string& path) {
  const size_t slash = path.rfind('/');
  return slash == std::string::npos ? "./" : path.substr(0, slash + 1);
}

struct Destination {
  std::string path;  ///< Past any symbolic links.
  std::optional<struct stat> old;
  std::optional<int> descriptor;  ///< Set for /dev/stdout and its like, which name something that we have open.

  bool replaceable() const { return !descriptor && (!old || S_ISREG(old->st_mode)); }
};

/// Follows links by hand, since the last one may dangle or may name a descriptor.
Destination followLinks(const std::string& path) {
  constexpr int mostLinks = 40;
  std::string current = path;
  for (int followed = 0; followed < mostLinks; ++followed) {
    std::array<char, PATH_MAX> text{};
    if (readlink(current.c_str(), text.data(), text.size() - 1) < 0) return {current, statusOfFile(current)};
    const std::string folder = folderOfFile(current);
    if (folder == "/proc/self/fd/" || folder == "/dev/fd/") {
      return {current, statusOfFile(current), std::stoi(current.substr(folder.size()))};
    }
    current = text[0] == '/' ? text.data() : folder + text.data();
  }
  failOnFile("write", path, ELOOP);
}

Destination writableDestination(const std::string& path) {
  if (path.empty()) throw InputError("cannot write a file with an empty name");
  Destination destination = followLinks(path);
  if (destination.descriptor) return destination;
  if (destination.old && S_ISDIR(destination.old->st_mode)) failOnFile("write", path, EISDIR);
  if (access(destination.path.c_str(), W_OK) != 0 && errno != ENOENT) failOnFile("write", path);
  return destination;
}

/// A new file beside the destination, which vanishes unless it takes the destination's place.
class Draft {
 public:
  explicit Draft(const std::string& destination) {
    static std::atomic<unsigned> serial;
    do {
      path_ = fmt::format("{}.warpcount-{}-{}", folderOfFile(destination), getpid(), serial++);
      file_ = Descriptor(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    } while (!file_ && errno == EEXIST);
  }
  ~Draft() {
    if (file_) unlink(path_.c_str());
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  const Descriptor& file() const { return file_; }

  bool replace(const Destination& destination) {
    if (destination.old) {
      // Both may be refused, to a user who does not own the old file or on a file system without owners.
      [[maybe_unused]] const int owned = fchown(file_.get(), destination.old->st_uid, destination.old->st_gid);
      fchmod(file_.get(), destination.old->st_mode & 0777);
    }
    return fsync(file_.get()) == 0 && rename(path_.c_str(), destination.path.c_str()) == 0;
  }

 private:
  DeferredSignals deferred_;
  std::string path_;
  Descriptor file_;
};

void writePieces(const Descriptor& file, const std::string& path, std::initializer_list<std::string_view> pieces) {
  if (!file) failOnFile("write", path);
  for (const std::string_view piece : pieces) {
    if (!(isatty(file.get()) != 0 ? file.write(printable(piece)) : file.write(piece))) failOnFile("write", path);
  }
}

}  // namespace

Descriptor Descriptor::inMemory() {
  constexpr unsigned closeOnExec = 1;  // The portable wheel's glibc has neither memfd_create nor its flags.
  return Descriptor(static_cast<int>(syscall(SYS_memfd_create, "warpcount", closeOnExec)));
}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

bool Descriptor::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::write(number_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes.remove_prefix(count);
  }
  return true;
}

bool Descriptor::readToEnd(std::string& appended) const {
  std::array<char, 1 << 16> chunk;
  while (const ssize_t count = read(number_, chunk.data(), chunk.size())) {
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) appended.append(chunk.data(), count);
  }
  return true;
}

std::string readFile(const std::string& path) { return std::string(FileView(path, machineMemoryBytes()).bytes()); }

bool isFile(const std::string& path) {
  const auto status = statusOfFile(path);
  return status && S_ISREG(status->st_mode);
}

bool isDirectory(const std::string& path) {
  const auto status = statusOfFile(path);
  return status && S_ISDIR(status->st_mode);
}

void checkWritable(const std::string& path) {
  const Destination destination = writableDestination(path);
  if (!destination.replaceable()) return;
  const Draft draft(destination.path);
  if (!draft.file()) failOnFile("write", path);
}

void writeFile(const std::string& path, std::string_view contents) { writeFile(path, {contents}); }

void writeFile(const std::string& path, std::initializer_list<std::string_view> pieces) {
  const Destination destination = writableDestination(path);
  if (destination.replaceable()) {
    Draft draft(destination.path);
    writePieces(draft.file(), path, pieces);
    if (!draft.replace(destination)) failOnFile("write", path);
  } else if (destination.descriptor) {
    std::fflush(nullptr);  // What was printed before comes first.
    writePieces(Descriptor(dup(*destination.descriptor)), path, pieces);
  } else {
    writePieces(Descriptor(open(destination.path.c_str(), O_WRONLY | O_CLOEXEC)), path, pieces);
  }
}

TemporaryDirectory::TemporaryDirectory() {
  const char* preferred = std::getenv("TMPDIR");
  const std::string parent = preferred != nullptr && *preferred == '/' ? preferred : "/tmp";
  path_ = parent + "/warpcount-XXXXXX";
  if (mkdtemp(path_.data()) == nullptr) failOnFile("make a temporary directory in", parent);
}

TemporaryDirectory::~TemporaryDirectory() {
  constexpr int openDirectories = 16;
  const auto removeEntry = [](const char* entry, const struct stat*, int, FTW*) {
    std::remove(entry);
    return 0;
  };
  nftw(path_.c_str(), removeEntry, openDirectories, FTW_DEPTH | FTW_PHYS);
}

std::string resolvedPath(const std::string& path) {
  std::array<char, PATH_MAX> resolved{};
  return realpath(path.c_str(), resolved.data()) != nullptr ? resolved.data() : path;
}

}  // namespace wc::inline base
