#include "frontends/cli/exec/session.hpp"

#include <atomic>
#include <csignal>
#include <utility>

#include <fmt/format.h>
#include <unistd.h>

#include "base/cleanup.hpp"
#include "base/errors.hpp"
#include "base/orphans.hpp"
#include "base/process.hpp"
#include "base/signals.hpp"
#include "engine/channel/channel.hpp"
#include "frontends/cli/exec/program.hpp"
#include "frontends/cli/exec/script.hpp"

namespace wc::cli {
namespace {

constexpr const char* standInFile = "/libcudart.so.13";

std::atomic<int> signalForProgram = 0;
std::atomic<bool> wasSignalled = false;

/// While the result lives we outlast this signal, so that the report is still written.
Cleanup relaySignal(int relayed) {
  struct sigaction action {};
  struct sigaction previous {};
  // What the terminal sends, it sends to the program too.
  action.sa_sigaction = [](int signal, siginfo_t* origin, void*) {
    wasSignalled = true;
    if (origin->si_code != SI_KERNEL) signalForProgram = signal;
  };
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigaction(relayed, nullptr, &previous);
  // An ignored signal must stay so, for the program to inherit that.
  if (previous.sa_handler != SIG_IGN) sigaction(relayed, &action, nullptr);
  return Cleanup([=] { sigaction(relayed, &previous, nullptr); });
}

/// The loader splits its lists at colons and spaces, which the place of an installed copy may well have.
std::string plainLinkTo(const std::string& folder, const TemporaryDirectory& scratch) {
  std::string link = scratch / "runtime";
  if (link.find_first_of(":; $") != std::string::npos || symlink(folder.c_str(), link.c_str()) != 0) {
    throw InputError(fmt::format("the loader cannot use '{}'; set TMPDIR to a plainer path", link));
  }
  return link;
}

/// The entries of the environment that make the loader choose the stand-ins for this program.
std::vector<std::string> environmentForStandIns(const std::string& folder, const UserProgram& program,
                                                const ExecRequest& request) {
  std::vector<std::string> environment = {withEntriesFirst("LD_LIBRARY_PATH", {folder})}, preloaded;
#ifdef WARPCOUNT_ASAN_LIBRARY
  preloaded.emplace_back(WARPCOUNT_ASAN_LIBRARY);
  environment.emplace_back("ASAN_OPTIONS=detect_leaks=0:handle_segv=0:allocator_may_return_null=1");
#endif
  // Only where it must be, since every program that this one starts would load them too.
  for (const std::string& library : program.boundLibraries) {
    if (std::string path = fmt::format("{}/{}", folder, library); isFile(path)) preloaded.push_back(std::move(path));
  }
  if (request.buildsFor) {
    preloaded.push_back(folder + "/libwarpcount_build_hook.so");
    environment.push_back(fmt::format("WARPCOUNT_COMPILE={}", *request.buildsFor));
    // A cache would keep the objects under the command lines that the project gave.
    environment.emplace_back("CCACHE_DISABLE=1");
  }
  if (!preloaded.empty()) environment.push_back(withEntriesFirst("LD_PRELOAD", preloaded));
  return environment;
}

std::string findStandIn() {
  const std::string self = resolvedPath("/proc/self/exe");
  for (const char* relative : {WARPCOUNT_BUILT_RUNTIME, WARPCOUNT_INSTALLED_RUNTIME}) {
    const std::string folder = self.substr(0, self.rfind('/') + 1) + relative;
    if (isFile(folder + standInFile)) return resolvedPath(folder);
  }
  throw MissingError(
      "`exec` needs warpcount's stand-in for the CUDA runtime, which is built only where CUDA Toolkit 13 is; install "
      "the toolkit and build warpcount again");
}

}  // namespace

void ExecRequest::takeProgramFromArguments() {
  if (!files.empty()) return;
  if (arguments.empty())
    throw InputError(buildsFor ? "the build's command goes after --" : "FILE is required, or a program after --");
  files = {arguments.front()};
  arguments.erase(arguments.begin());
}

engine::ProgramResult watchProgram(const ExecRequest& request) {
  const std::string standIn = findStandIn();
  const DeferredSignals deferred;
  const TemporaryDirectory scratch;
  const std::string standIns = plainLinkTo(standIn, scratch);
  const UserProgram prepared = request.buildsFor ? UserProgram{request.files.front()}
                                                 : prepareProgram(request.files, request.compile, scratch, standIns);
  wc::Command command{request.arguments, environmentForStandIns(standIns, prepared, request)};
  command.arguments.insert(command.arguments.begin(), prepared.path);
  if (!prepared.interpreter.empty()) command.arguments.insert(command.arguments.begin(), prepared.interpreter);
  if (auto entry = entryForPython(standIn, standIns)) command.environment.push_back(std::move(*entry));

  engine::ChannelReader channel(
      scratch.path(), {request.gpu, request.run, request.kernelPattern, request.launches, request.waivers, getpid()});
  engine::ProgramResult result;
  const engine::Sink sink = [&](engine::Notice notice) { result.add(std::move(notice)); };
  command.environment.push_back(fmt::format("{}={}", engine::channelVariable, scratch.path()));

  const Cleanup relays[] = {relaySignal(SIGINT), relaySignal(SIGTERM), relaySignal(SIGHUP), relaySignal(SIGQUIT)};
  std::vector<Process::Redirect> redirects;
  if (isStandardOutput(request.json)) redirects.push_back({STDERR_FILENO, STDOUT_FILENO});
  const Cleanup adopter = adoptOrphans();
  const Cleanup sweeper([] {
    if (wasSignalled || DeferredSignals::pending()) killChildren();
  });
  Process program(command, redirects);
  while (!program.hasEnded()) {
    constexpr int pollMs = 10;
    channel.receive(pollMs, sink);
    DeferredSignals::check();
    if (const int signal = signalForProgram.exchange(0)) kill(program.id(), signal);
  }
  channel.receiveRest(sink);
  result.finish(program.wait(), request.waivers);
  return result;
}

}  // namespace wc::cli
