#include "tests/report/page/browser.hpp"

#include <array>
#include <csignal>
#include <utility>

#include <fcntl.h>
#include <nlohmann/json.hpp>
#include <poll.h>
#include <unistd.h>

#include "base/errors.hpp"

namespace wc::test {
namespace {

/// Chromium reads commands from descriptor 3 and replies on 4.
constexpr int commandsTarget = 3, repliesTarget = 4;
constexpr int patienceMs = 120'000;

struct Pipe {
  Pipe() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw Error("cannot make a pipe");
    // Moved out of the way of the numbers that the child must get.
    readEnd = Descriptor(fcntl(Descriptor(ends[0]).get(), F_DUPFD_CLOEXEC, repliesTarget + 1));
    writeEnd = Descriptor(fcntl(Descriptor(ends[1]).get(), F_DUPFD_CLOEXEC, repliesTarget + 1));
  }

  Descriptor readEnd, writeEnd;
};

bool isComplaint(const std::string& event, const Json& message) {
  if (event == "Network.requestWillBeSent") return message.at("params").value("type", "") != "Document";
  return event == "Runtime.consoleAPICalled" || event == "Runtime.exceptionThrown" || event == "Log.entryAdded" ||
         event == "Page.javascriptDialogOpening";
}

}  // namespace

Browser* Browser::shared() {
  static const std::unique_ptr<Browser> browser = []() -> std::unique_ptr<Browser> {
    for (const char* name : {"chromium", "chromium-browser", "google-chrome"}) {
      if (const auto program = findProgram(name)) return std::make_unique<Browser>(*program);
    }
    return nullptr;
  }();
  return browser.get();
}

Browser::Browser(const std::string& program) {
  std::signal(SIGPIPE, SIG_IGN);
  {
    Pipe commands, replies;
    const Descriptor quiet(::open("/dev/null", O_WRONLY | O_CLOEXEC));
    // Chromium refuses its sandbox to root, as whom containers run tests. It resolves no name, so it reaches no host.
    process_.emplace(Command{{program, "--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage",
                              "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND",
                              "--no-proxy-server", "--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader",
                              "--remote-debugging-pipe", "--user-data-dir=" + profile_.path(), "about:blank"}},
                     std::vector<Process::Redirect>{{quiet.get(), STDERR_FILENO},
                                                    {commands.readEnd.get(), commandsTarget},
                                                    {replies.writeEnd.get(), repliesTarget}});
    commands_ = std::move(commands.writeEnd);
    replies_ = std::move(replies.readEnd);
  }
  const Json tab = call("Target.createTarget", {{"url", "about:blank"}}).at("targetId");
  session_ = call("Target.attachToTarget", {{"targetId", tab}, {"flatten", true}}).at("sessionId");
  for (const std::string domain : {"Page", "Runtime", "Log", "Network"}) call(domain + ".enable", Json::object());
}

Browser::~Browser() {
  // It takes the end of its commands as the sign to leave.
  commands_ = Descriptor();
  process_->wait();
}

void Browser::open(const std::string& path, int width, bool dark) {
  call("Emulation.setDeviceMetricsOverride",
       {{"width", width}, {"height", 800}, {"deviceScaleFactor", 1}, {"mobile", false}});
  const Json scheme = {{"name", "prefers-color-scheme"}, {"value", dark ? "dark" : "light"}};
  call("Emulation.setEmulatedMedia", {{"features", Json::array({scheme})}});
  loaded_ = false;
  call("Page.navigate", {{"url", "file://" + path}});
  while (!loaded_) receive();
}

std::string Browser::evaluate(const std::string& expression) {
  const Json reply =
      call("Runtime.evaluate", {{"expression", expression}, {"returnByValue", true}, {"awaitPromise", true}});
  if (reply.contains("exceptionDetails")) throw Error(reply.at("exceptionDetails").at("exception").dump());
  const Json value = reply.at("result").value("value", Json());
  return value.is_string() ? value.get<std::string>() : value.dump();
}

std::string Browser::takeComplaints() { return std::exchange(complaints_, {}); }

Json Browser::call(const std::string& method, const Json& parameters) {
  Json command = {{"id", ++lastCall_}, {"method", method}, {"params", parameters}};
  if (!session_.empty()) command["sessionId"] = session_;
  if (!commands_.write(command.dump() + '\0')) throw Error("the browser has gone");
  Json message = receive();
  while (message.value("id", 0) != lastCall_) message = receive();
  if (message.contains("error")) throw Error(method + ": " + message.dump());
  return message.at("result");
}

Json Browser::receive() {
  while (unread_.find('\0') == std::string::npos) {
    std::array<char, 65536> chunk;
    pollfd waiting{replies_.get(), POLLIN, 0};
    const ssize_t count = poll(&waiting, 1, patienceMs) == 1 ? read(replies_.get(), chunk.data(), chunk.size()) : 0;
    if (count <= 0) throw Error("the browser does not answer");
    unread_.append(chunk.data(), count);
  }
  const size_t end = unread_.find('\0');
  Json message = Json::parse(unread_.substr(0, end));
  unread_.erase(0, end + 1);

  const std::string event = message.value("method", "");
  if (event == "Page.loadEventFired") loaded_ = true;
  if (isComplaint(event, message)) complaints_ += message.dump() + '\n';
  return message;
}

}  // namespace wc::test
