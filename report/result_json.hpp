// Results as JSON. The keys are a promise to users' scripts: add to them, and rename none.
#pragma once

#include <functional>
#include <string>

#include <nlohmann/json_fwd.hpp>

#include "engine/results/program_result.hpp"

namespace wc::report {

/// Keeps keys in the order that they were written.
using Json = nlohmann::ordered_json;

inline constexpr int resultSchema = 1;

/// What `make` gives for each item. The list's type is a parameter only so that Json may be incomplete here.
template <class Items, class Make, class List = Json>
List listOf(const Items& items, const Make& make) {
  List list = List::array();
  for (const auto& item : items) list.push_back(std::invoke(make, item));
  return list;
}

Json toJson(const counts::Counts& counts);
Json toJson(const Finding& finding, engine::Dialect dialect = engine::Dialect::cuda);
Json toJson(const counts::Occupancy& occupancy, const counts::GpuModel& gpu);
Json toJson(const engine::DeviceResult& device);
Json toJson(const engine::LaunchResult& result);

/// Indented, with a final newline. Bytes that are not UTF-8, as a path may hold, become U+FFFD.
std::string textOf(const Json& json);
/// The same for a result, without the cost of including all of nlohmann/json.
std::string jsonTextOf(const engine::ProgramResult& result);
/// What the `occupancy` command writes.
std::string jsonTextOf(const counts::Occupancy& occupancy, const counts::GpuModel& gpu);

}  // namespace wc::report
