// Results as one HTML file that needs no network. The page holds the same JSON that --json writes, and the scripts
// of page/ draw it. They make users' text into text nodes only, so nothing in it is ever read as markup.
#pragma once

#include <span>
#include <string>

#include "engine/results/program_result.hpp"
#include "report/result_json.hpp"
#include "report/source_text.hpp"

namespace wc::report {

/// Of a file in page/. A line of it that says {{NAME}} gives way to that file, or to the data.
std::string fillTemplate(std::string_view name, const Json& data);

/// These quote the lines that ran and those around them, and nothing else of the user's files.
std::string kernelPage(const engine::LaunchResult& result, SourceText& sources);
std::string programPage(const engine::ProgramResult& result, SourceText& sources);

struct LessonFile {
  std::string name;
  std::string json;
};

std::string lessonsPage(std::span<const LessonFile> lessons);

}  // namespace wc::report
