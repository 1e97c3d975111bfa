#include "tests/prediction/launches/launches.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/split.hpp"
#include "engine/arguments/arguments.hpp"
#include "engine/arguments/names.hpp"
#include "kernels/built_in.hpp"

namespace wc::test {
namespace {

Dim3 extentsIn(const std::string& text) {
  std::vector<std::string_view> sides = splitAt(text, ',');
  sides.resize(3, "1");
  const auto side = [&](size_t axis) { return static_cast<uint32_t>(std::stoul(std::string(sides[axis]))); };
  return {side(0), side(1), side(2)};
}

std::shared_ptr<const ptx::Module> moduleNamed(const std::string& stem, const std::string& ptxFolder) {
  static std::map<std::string, std::shared_ptr<const ptx::Module>> modules;
  std::shared_ptr<const ptx::Module>& module = modules[stem];
  if (!module) {
    const std::string path = ptxFolder + '/' + stem + ".ptx";
    module =
        std::make_shared<const ptx::Module>(ptx::parse(isFile(path) ? Ptx{path, readFile(path)} : builtInPtx(stem)));
  }
  return module;
}

}  // namespace

std::vector<TableRow> readTable(const std::string& path) {
  const std::string text = readFile(path);
  std::vector<std::string_view> heading;
  std::vector<TableRow> rows;
  for (const std::string_view line : splitAt(text, '\n')) {
    if (line.empty() || line.starts_with('#')) continue;
    const std::vector<std::string_view> cells = splitAt(line, '\t');
    if (heading.empty()) {
      heading = cells;
      continue;
    }
    TableRow& row = rows.emplace_back();
    for (size_t column = 0; column < cells.size(); ++column) row.emplace(heading.at(column), cells[column]);
  }
  return rows;
}

ListedLaunch launchOf(const TableRow& row, const std::string& ptxFolder) {
  ListedLaunch listed{row.at("name"), row.at("family"), moduleNamed(row.at("file"), ptxFolder)};
  listed.emulated = std::stoull(row.at("emulated"));
  listed.launch.geometry = {extentsIn(row.at("grid")), extentsIn(row.at("block"))};

  // The binder is shown one element of each unfilled buffer.
  std::vector<std::string> words;
  std::map<size_t, uint64_t> unfilled;
  for (const std::string_view word : splitAt(row.at("arguments"), ' ')) {
    const std::vector<std::string_view> parts = splitAt(word, ':');
    if (parts.size() == 2) unfilled[words.size()] = std::stoull(std::string(parts[1]));
    if (!word.empty()) words.push_back(parts.size() == 2 ? std::string(parts[0]) + ":1" : std::string(word));
  }
  LaunchBuilder(*listed.module, findKernel(*listed.module, row.at("kernel")), 1, listed.launch).addArguments(words);
  for (const auto& [index, elements] : unfilled) {
    auto& buffer = std::get<Buffer>(listed.launch.arguments[index]);
    buffer = outputOutline(buffer.name, buffer.type, {elements});
  }
  return listed;
}

}  // namespace wc::test
