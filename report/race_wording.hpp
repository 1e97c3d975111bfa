// The sentences for what the checks find. They name threads and lines, and so need the finding's sites.
#pragma once

#include <span>
#include <string>

#include "emulator/launch/finding.hpp"

namespace wc::report {

std::string wordingOf(const cause::Race& race, std::span<const FindingSite> sites);
std::string wordingOf(const cause::UnwrittenRead& read, std::span<const FindingSite> sites);

}  // namespace wc::report
