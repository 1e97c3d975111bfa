// What the calls that warpcount/_native.py declares have in common. Anything with a structure crosses as JSON.
#pragma once

#include <functional>
#include <string>

#include <nlohmann/json.hpp>

#include "engine/device/options.hpp"
#include "report/result_json.hpp"

namespace wc::python {

using report::Json;

/// Keeps the text until this thread's next answer.
const char* answer(std::string text);

/// Gives {"value": ...} of what `work` returns, or {"error": ..., "missing": ...} if it throws.
const char* attempt(const char* request, const std::function<Json(const Json&)>& work);

/// From the keywords of `install` or of `emulate`. Throws InputError.
engine::DeviceOptions deviceOptionsOf(const Json& keywords);

/// The finding's JSON, with its text and whether it stopped the kernel.
Json newsOf(const Finding& finding, engine::Dialect dialect);

/// Lets reports quote source that is in no file, such as a notebook's cell.
void addSource(const std::string& file, const std::string& text);

/// Hands a result to Python, which gives it back to warpcountReleaseLaunch.
uint64_t handleFor(engine::LaunchResult result);

}  // namespace wc::python
