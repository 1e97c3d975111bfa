#include "engine/results/waiver.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/input.hpp"
#include "base/split.hpp"
#include "base/text.hpp"

namespace wc::engine {
namespace {

/// A `#` inside a word is part of a file's name.
std::string_view withoutComment(std::string_view line) {
  constexpr std::string_view blanks = " \t\r";
  for (size_t at = line.find('#'); at != std::string_view::npos; at = line.find('#', at + 1)) {
    if (at == 0 || blanks.find(line[at - 1]) != std::string_view::npos) line = line.substr(0, at);
  }
  line.remove_prefix(std::min(line.size(), line.find_first_not_of(blanks)));
  return line.substr(0, line.find_last_not_of(blanks) + 1);
}

}  // namespace

bool isFileOf(std::string_view named, std::string_view path) {
  while (named.starts_with("./")) named.remove_prefix(2);
  const bool isTail =
      path.size() > named.size() && path.ends_with(named) && path[path.size() - named.size() - 1] == '/';
  return isTail || named == path || resolvedPath(std::string(named)) == resolvedPath(std::string(path));
}

Waiver Waiver::parse(std::string_view text) {
  const size_t at = text.find('@');
  const std::span<const std::string_view> names = findingKindNames();
  const auto name = std::ranges::find(names, text.substr(0, at));
  if (name == names.end()) {
    throw InputError(
        fmt::format("'{}' is no kind of finding; the kinds are {}", text.substr(0, at), fmt::join(names, ", ")));
  }
  Waiver waiver{.kind = static_cast<FindingKind>(name - names.begin())};
  if (at == std::string_view::npos) return waiver;

  const std::string_view place = text.substr(at + 1);
  const size_t colon = place.rfind(':');
  const bool hasLine = colon != std::string_view::npos && place.find_first_of("./", colon) == std::string_view::npos;
  waiver.file = place.substr(0, hasLine ? colon : place.size());
  if (hasLine) waiver.line = wholeNumber<uint32_t>(place.substr(colon + 1)).value_or(0);
  if (waiver.file.empty() || (hasLine && waiver.line == 0)) {
    throw InputError(fmt::format("'{}' is not KIND, KIND@FILE or KIND@FILE:LINE", text));
  }
  return waiver;
}

bool Waiver::covers(const Finding& finding) const {
  const auto isHere = [&](const FindingSite& site) {
    return (line == 0 || line == site.source.line) && isFileOf(file, site.source.file);
  };
  return finding.kind == kind && (file.empty() || std::ranges::any_of(finding.sites, isHere));
}

std::vector<Waiver> readWaivers(const std::string& path) {
  const std::string text = readText(path);
  if (text.find('\0') != std::string::npos)
    throw InputError(fmt::format("'{}' is not plain text; if it is UTF-16, save it as UTF-8", path));
  std::vector<Waiver> waivers;
  uint32_t number = 0;
  for (const std::string_view line : splitAt(text, '\n')) {
    ++number;
    const std::string_view entry = withoutComment(line);
    if (!entry.empty()) inContext(fmt::format("{}:{}", path, number), [&] { waivers.push_back(Waiver::parse(entry)); });
  }
  return waivers;
}

void waive(std::span<const Waiver> waivers, std::vector<Finding>& findings, std::vector<Finding>& allowed) {
  for (Finding& finding : std::exchange(findings, {})) {
    const bool isCovered = std::ranges::any_of(waivers, [&](const Waiver& waiver) { return waiver.covers(finding); });
    (isCovered && !finding.stopsThreads ? allowed : findings).push_back(std::move(finding));
  }
}

}  // namespace wc::engine
