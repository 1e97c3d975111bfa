#include "frontends/cli/exec/session.hpp"

#include <array>
#include <atomic>
#include <csignal>
#include <utility>

#include <fmt/format.h>
#include <unistd.h>

#include "engine/channel/channel.hpp"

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

}  // namespace

engine::ProgramResult watchProgram(wc::Command command, Stdout output, const engine::DeviceOptions& options,
                                   const TemporaryDirectory& scratch) {
  engine::ChannelReader channel(scratch.path(), options);
  engine::ProgramResult result;
  const engine::Sink sink = [&](engine::Notice notice) { result.add(std::move(notice)); };
  command.environment.push_back(fmt::format("{}={}", engine::channelVariable, scratch.path()));

  const SignalRelay relay;
  std::vector<Process::Redirect> redirects;
  if (output == Stdout::toStderr) redirects.push_back({STDERR_FILENO, STDOUT_FILENO});
  Process program(command, redirects);
  while (!program.hasEnded()) {
    constexpr int pollMs = 10;
    channel.receive(pollMs, sink);
    SignalRelay::passOn(program);
  }
  while (channel.receive(0, sink)) continue;
  result.finish(program.wait());
  return result;
}

}  // namespace wc::cli
