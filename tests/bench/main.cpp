// Usage: warpcount_bench [tiling|threads|kinds|scale]... [KERNEL...] [--no-peers]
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

constexpr std::array<Section, 5> sections = {{{"tiling", wc::bench::benchTiling},
                                              {"threads", wc::bench::benchThreads},
                                              {"kinds", wc::bench::benchKinds},
                                              {"scale", wc::bench::benchScale},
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
