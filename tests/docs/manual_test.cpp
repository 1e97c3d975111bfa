// Runs the commands in the README and the manual as a reader would, page by page, and holds each to the output shown.
#include <algorithm>
#include <filesystem>
#include <regex>
#include <sstream>

#include "base/files.hpp"
#include "cuda_backend/toolkit.hpp"
#include "tests/cuda_backend/stand_in.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace wc::test {
namespace {

namespace fs = std::filesystem;

struct Example {
  std::string command;
  std::vector<std::string> shown;
};

/// Each line of an `sh` block, and each `$` line of a `console` block with the lines below it.
std::vector<Example> examplesIn(const std::string& page) {
  std::vector<Example> examples;
  std::istringstream lines(page);
  std::string language;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("```")) {
      language = line.substr(3);
    } else if (language == "sh") {
      examples.push_back({line});
    } else if (language == "console" && line.starts_with("$ ")) {
      examples.push_back({line.substr(2)});
    } else if (language == "console" && line.find_first_not_of(". ") != std::string::npos) {
      examples.back().shown.push_back(line);
    }
  }
  return examples;
}

std::vector<std::string> wordsOfCommand(const std::string& command) {
  static const std::regex word("'([^']*)'|(\\S+)");
  std::vector<std::string> words;
  for (std::sregex_iterator match(command.begin(), command.end(), word), end; match != end; ++match) {
    words.push_back((*match)[(*match)[1].matched ? 1 : 2]);
  }
  return words;
}

/// Columns shift with their contents, and times differ from run to run.
std::string normalized(const std::string& text) {
  static const std::regex spaces(" +"), time("[0-9.]+ (us|ms|s)\\b");
  return std::regex_replace(std::regex_replace(text, time, "TIME"), spaces, " ");
}

/// Commands that build, install, fuzz or benchmark the project, or that record a GPU, cannot run inside its tests.
bool worksOnTheProject(const std::string& command) {
  static const std::regex kinds(R"(\./dev (test|build|bench).*|.*(cmake|cpack|ctest|apt|tar) .*|.*(build/|fuzz).*)");
  return std::regex_match(command, kinds);
}

std::vector<fs::path> manualPages() {
  std::vector<fs::path> pages = {sourcePath("README.md")};
  for (const fs::directory_entry& entry : fs::directory_iterator(sourcePath("docs"))) {
    if (entry.path().extension() == ".md") pages.push_back(entry.path());
  }
  return pages;
}

Command commandFor(std::vector<std::string> words) {
  if (words.front() == "nvcc") {
    words.front() = findTool("nvcc").value();
    return {std::move(words)};
  }
  REQUIRE((words.front() == "warpcount" || words.front() == "./dev"));
  Command command = warpcountCommand({words.begin() + 1, words.end()});
  if (words.at(1) == "compare") command.environment = standInEnvironment();
  return command;
}

void checkExample(const Example& example, const fs::path& directory) {
  Command command = commandFor(wordsOfCommand(example.command));
  command.directory = directory;
  const ProgramOutput output = runProgram(command);
  const std::string printed = normalized(output.out + output.err);
  const bool showsError = std::ranges::any_of(example.shown, [](const std::string& line) {
    return line.find("error") != std::string::npos || line.find("FAILED") != std::string::npos;
  });
  INFO(output.err);
  CHECK(output.status == (showsError ? 1 : 0));
  for (const std::string& line : example.shown) CHECK_THAT(printed, mentions(normalized(line)));
}

}  // namespace

TEST_CASE("the manual's commands work and print what it shows") {
  if (!findTool("nvcc")) return skip(Need::toolkit);
  const TemporaryDirectory checkout;
  fs::create_directory(checkout / "docs");
  fs::copy(sourcePath("docs/examples"), checkout / "docs/examples", fs::copy_options::recursive);
  fs::copy(sourcePath("data"), checkout / "data", fs::copy_options::recursive);

  size_t ran = 0;
  for (const fs::path& page : manualPages()) {
    fs::path directory = checkout.path();
    for (const Example& example : examplesIn(readFile(page))) {
      INFO(page.filename() << ": " << example.command);
      if (worksOnTheProject(example.command)) continue;
      if (example.command.starts_with("cd ")) {
        directory = checkout / example.command.substr(3);
      } else {
        checkExample(example, directory);
        ++ran;
      }
    }
  }
  CHECK(ran >= 10);
}

TEST_CASE("the tutorial quotes its kernels as they are") {
  std::string kernels;
  for (const fs::directory_entry& entry : fs::directory_iterator(sourcePath("docs/examples/tutorial"))) {
    kernels += readFile(entry.path());
  }
  const std::string page = readFile(sourcePath("docs/tutorial.md")), opening = "```cuda\n";
  size_t quoted = 0;
  for (size_t at = 0; (at = page.find(opening, at)) != std::string::npos; ++quoted) {
    at += opening.size();
    CHECK_THAT(kernels, mentions(page.substr(at, page.find("```", at) - at)));
  }
  CHECK(quoted > 0);
}

TEST_CASE("the manual's links lead to files") {
  static const std::regex link(R"(\]\(([^):# ]+)[#)])");
  for (const fs::path& page : manualPages()) {
    const std::string text = readFile(page);
    for (std::sregex_iterator match(text.begin(), text.end(), link), end; match != end; ++match) {
      INFO(page.filename() << " links to " << (*match)[1]);
      CHECK(fs::exists(page.parent_path() / (*match)[1].str()));
    }
  }
}

}  // namespace wc::test
