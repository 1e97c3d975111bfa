#include "frontends/cudart/parent.hpp"

#include <cstdio>
#include <cstdlib>
#include <utility>

#include <fcntl.h>
#include <sys/file.h>

#include "base/descriptor.hpp"
#include "base/files.hpp"

namespace wc::cudart {
namespace {

[[noreturn]] void endProgram(const char* complaint = "") {
  constexpr int badInput = 2;
  std::fputs(complaint, stderr);
  std::fflush(nullptr);
  std::_Exit(badInput);
}

}  // namespace

Parent::Parent() {
  const char* meeting = std::getenv(engine::meetingVariable);
  if (meeting == nullptr || !isDirectory(meeting)) {
    endProgram("warpcount: this CUDA runtime works only under `warpcount exec`\n");
  }
  settings_ = engine::decodeSettings(readFile(std::string(meeting) + engine::settingsFile));
  pipePath_ = std::string(meeting) + engine::messagePipe;
}

void Parent::send(const engine::Message& message) {
  // Opened afresh, since programs close and reuse descriptors, and locked, since there may be several processes.
  // Without O_NONBLOCK, opening would wait for ever for a parent that is gone.
  const Descriptor pipe(open(pipePath_.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC));
  if (!pipe || fcntl(pipe.get(), F_SETFL, 0) != 0) endProgram("warpcount: `warpcount exec` has ended\n");
  flock(pipe.get(), LOCK_EX);
  const bool sent = pipe.write(engine::encode(message));
  flock(pipe.get(), LOCK_UN);
  if (!sent) endProgram("warpcount: `warpcount exec` has ended\n");
}

void Parent::reportMistake(FindingKind kind, std::string description) {
  send({.kind = engine::Message::Kind::hostMistake,
        .finding = {.kind = kind, .cause = cause::Host{std::move(description)}}});
}

void Parent::giveUp(std::string reason) {
  send({.kind = engine::Message::Kind::cannotRun, .text = std::move(reason)});
  endProgram();
}

}  // namespace wc::cudart
