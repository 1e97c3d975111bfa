#include "frontends/cli/exec/session.hpp"

#include <array>
#include <atomic>
#include <csignal>
#include <utility>

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/descriptor.hpp"
#include "base/errors.hpp"

namespace wc::cli {
namespace {

std::atomic<int> signalForProgram = 0;

/// While one lives we outlast the signals that end a job, so that the report is still written.
class SignalRelay {
 public:
  SignalRelay() {
    struct sigaction action {};
    // What the terminal sends, it sends to the program too.
    action.sa_sigaction = [](int signal, siginfo_t* origin, void*) {
      if (origin->si_code != SI_KERNEL) signalForProgram = signal;
    };
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    for (size_t index = 0; index < relayed.size(); ++index) {
      sigaction(relayed[index], nullptr, &previous_[index]);
      // An ignored signal must stay so, for the program to inherit that.
      if (previous_[index].sa_handler != SIG_IGN) sigaction(relayed[index], &action, nullptr);
    }
  }
  ~SignalRelay() {
    for (size_t index = 0; index < relayed.size(); ++index) sigaction(relayed[index], &previous_[index], nullptr);
  }
  SignalRelay(const SignalRelay&) = delete;
  SignalRelay& operator=(const SignalRelay&) = delete;

  static void passOn(const Process& program) {
    if (const int signal = signalForProgram.exchange(0)) kill(program.id(), signal);
  }

 private:
  static constexpr std::array<int, 4> relayed = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
  std::array<struct sigaction, relayed.size()> previous_{};
};

class MessageReader {
 public:
  MessageReader(const std::string& path, const counts::GpuModel& gpu) : gpu_(gpu) {
    // Open for writing too, so that it does not read as ended between the program's messages.
    if (mkfifo(path.c_str(), 0600) == 0) pipe_ = Descriptor(open(path.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC));
    if (!pipe_) throw InputError(fmt::format("cannot make the pipe '{}'; set TMPDIR to another folder", path));
  }

  /// False if nothing came in that time.
  bool receive(int waitMs) {
    pollfd waited{pipe_.get(), POLLIN, 0};
    poll(&waited, 1, waitMs);
    std::array<char, 1 << 16> chunk;
    const ssize_t count = read(pipe_.get(), chunk.data(), chunk.size());
    if (count <= 0) return false;
    std::string_view rest = unread_.append(chunk.data(), count);
    while (auto message = engine::takeMessage(rest)) take(std::move(*message));
    unread_.erase(0, unread_.size() - rest.size());
    return true;
  }

  engine::ProgramResult finish(Exit exit) {
    settleRefusals(Severity::error, "; the program never checked with cudaGetLastError");
    result_.exit = exit;
    return std::move(result_);
  }

 private:
  void take(engine::Message message) {
    using Kind = engine::Message::Kind;
    switch (message.kind) {
      case Kind::launchStarted: result_.interruptedKernel = std::move(message.text); break;
      case Kind::launchCounted:
      case Kind::launchUncounted: takeLaunch(message); break;
      case Kind::launchRefused: unseenRefusals_.addFinding(std::move(message.finding)); break;
      case Kind::refusalsSeen: settleRefusals(Severity::warning, ""); break;
      case Kind::hostMistake: result_.addFinding(std::move(message.finding)); break;
      case Kind::eventsTimed: result_.timedEvents = true; break;
      case Kind::missingCall: result_.missingCalls.push_back(std::move(message.text)); break;
      case Kind::cannotRun: result_.cannotRun = std::move(message.text); break;
    }
  }

  void takeLaunch(engine::Message& message) {
    engine::LaunchResult& launch = message.result;
    ++result_.launches;
    result_.interruptedKernel.clear();
    if (message.kind == engine::Message::Kind::launchCounted) {
      launch.fit = engine::fitOf(launch, gpu_, message.resources);
      return result_.addCounted(std::move(launch));
    }
    for (Finding& finding : launch.findings) {
      if (finding.severity != Severity::error) continue;
      finding.kernel = launch.kernel;
      result_.addFinding(std::move(finding));
    }
  }

  void settleRefusals(Severity severity, std::string_view remark) {
    for (Finding& finding : std::exchange(unseenRefusals_.findings, {})) {
      finding.severity = severity;
      std::get<cause::Host>(finding.cause).text += remark;
      result_.addFinding(std::move(finding));
    }
  }

  const counts::GpuModel& gpu_;
  Descriptor pipe_;
  std::string unread_;
  engine::ProgramResult result_, unseenRefusals_;
};

}  // namespace

engine::ProgramResult watchProgram(wc::Command command, Stdout output, const engine::Settings& settings,
                                   const TemporaryDirectory& scratch) {
  writeFile(scratch.path() + engine::settingsFile, engine::encode(settings));
  MessageReader reader(scratch.path() + engine::messagePipe, settings.gpu);
  command.environment.push_back(fmt::format("{}={}", engine::meetingVariable, scratch.path()));

  const SignalRelay relay;
  std::vector<Process::Redirect> redirects;
  if (output == Stdout::toStderr) redirects.push_back({STDERR_FILENO, STDOUT_FILENO});
  Process program(command, redirects);
  while (!program.hasEnded()) {
    constexpr int pollMs = 10;
    reader.receive(pollMs);
    SignalRelay::passOn(program);
  }
  while (reader.receive(0)) continue;
  return reader.finish(program.wait());
}

}  // namespace wc::cli
