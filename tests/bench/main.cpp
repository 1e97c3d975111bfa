// Usage: warpcount_bench [SECTION...] [ROW...] [--no-peers] [--no-checks] [--reference-path] [--peer=WARPCOUNT]
#include <algorithm>
#include <array>
#include <cstdio>
#include <fstream>

#include <fmt/format.h>

#include "tests/bench/bench.hpp"

namespace {

struct Section {
  std::string_view name;
  void (*run)(const wc::bench::Request&);
  bool byDefault = true;
};

constexpr std::array<Section, 13> sections = {{{"classes", wc::bench::benchClasses},
                                               {"variants", wc::bench::benchVariants},
                                               {"tensor", wc::bench::benchTensor},
                                               {"tiling", wc::bench::benchTiling},
                                               {"kinds", wc::bench::benchKinds},
                                               {"debug", wc::bench::benchDebug},
                                               {"launch", wc::bench::benchLaunch},
                                               {"python", wc::bench::benchPython},
                                               {"threads", wc::bench::benchThreads},
                                               {"cores", wc::bench::benchCores},
                                               {"scale", wc::bench::benchScale},
                                               {"prediction", wc::bench::benchPrediction, false},
                                               {"once", wc::bench::benchOnce, false}}};

std::string processorName() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    if (line.starts_with("model name")) return line.substr(line.find(':') + 2);
  }
  return "unknown processor";
}

}  // namespace

int main(int argc, char** argv) try {
  wc::bench::Request request{.self = argv[0]};
  std::vector<Section> chosen;
  for (const std::string_view word : std::span(argv + 1, argc - 1)) {
    const auto* section =
        std::find_if(sections.begin(), sections.end(), [&](const Section& s) { return s.name == word; });
    if (section != sections.end()) {
      chosen.push_back(*section);
    } else if (word == "--no-peers") {
      request.peers = false;
    } else if (word == "--no-checks") {
      request.checks = false;
    } else if (word == "--reference-path") {
      request.referencePath = true;
    } else if (word.starts_with("--peer=")) {
      request.otherProgram = word.substr(word.find('=') + 1);
    } else {
      request.only.emplace_back(word);
    }
  }
  if (chosen.empty())
    std::copy_if(sections.begin(), sections.end(), std::back_inserter(chosen),
                 [](const Section& s) { return s.byDefault; });

  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  if (chosen.front().byDefault) fmt::print("{}, {}\n", processorName(), nameOf(wc::exec::supportedSimdLevels().back()));
  for (const Section& section : chosen) section.run(request);
} catch (const std::exception& error) {
  fmt::print(stderr, "bench: {}\n", error.what());
  return 1;
}
