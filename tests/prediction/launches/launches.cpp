#include "tests/prediction/launches/launches.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/split.hpp"
#include "engine/arguments/arguments.hpp"
#include "engine/arguments/names.hpp"
#include "engine/arguments/syntax.hpp"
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

/// Random values set the power that a product takes, and so the GPU's clock. A short run of them, repeated, will do.
void fillQuickly(Buffer& buffer, const std::string& type) {
  kernels::Mulberry32 random(1);
  const Buffer run = makeBuffer("run", type + ":8191:random", random);
  for (size_t at = 0; at < buffer.bytes.size(); at += run.bytes.size())
    std::copy_n(run.bytes.begin(), std::min(run.bytes.size(), buffer.bytes.size() - at), &buffer.bytes[at]);
  buffer.written = true;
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
  if (row.contains("shared")) listed.launch.geometry.dynamicSharedBytes = std::stoul(row.at("shared"));

  // The binder is shown one element of each unfilled buffer.
  std::vector<std::string> words;
  std::map<size_t, uint64_t> unfilled;
  std::map<size_t, std::string> randomTensors;
  for (const std::string_view word : splitAt(row.at("arguments"), ' ')) {
    const std::vector<std::string_view> parts = splitAt(word, ':');
    const bool isUnfilled = parts.size() == 2 && word.find(",box=") == std::string_view::npos;
    if (isUnfilled) unfilled[words.size()] = std::stoull(std::string(parts[1]));
    if (parts.size() == 3 && parts[2].starts_with("random,box=")) {
      randomTensors.emplace(words.size(), parts[0]);
      words.push_back(std::string(word).erase(word.find(":random"), std::string_view(":random").size()));
      continue;
    }
    if (!word.empty()) words.push_back(isUnfilled ? std::string(parts[0]) + ":1" : std::string(word));
  }
  LaunchBuilder(*listed.module, findKernel(*listed.module, row.at("kernel")), 1, listed.launch).addArguments(words);
  for (const auto& [index, elements] : unfilled) {
    auto& buffer = std::get<Buffer>(listed.launch.arguments[index]);
    buffer = outputOutline(buffer.name, buffer.type, {elements});
  }
  for (const auto& [index, type] : randomTensors) fillQuickly(std::get<Buffer>(listed.launch.arguments[index]), type);
  return listed;
}

}  // namespace wc::test
