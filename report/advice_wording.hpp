// The sentences for advice, which always quote the counts that caused it.
#pragma once

#include <string>
#include <string_view>

#include "counts/advice.hpp"

namespace wc::report {

/// "bank-conflict"
std::string_view nameOf(counts::Advice::Kind kind);

std::string causeText(const counts::Advice& advice);
std::string cureText(const counts::Advice& advice);
/// "That is predicted to save about 40%."
std::string savingText(double saving);
/// Where an inlined access is, and the calls that lead to it.
std::string inliningText(const counts::Advice& advice);

/// "neighbouring lanes are 4,096 bytes apart"
std::string layoutText(const counts::AccessSample& sample);

}  // namespace wc::report
