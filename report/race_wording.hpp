// The sentences for what the checks find. They name threads and lines, and so need the finding's sites.
#pragma once

#include <span>
#include <string>

#include "emulator/launch/finding.hpp"

namespace wc::report {

std::string wordingOf(const cause::Race& race, std::span<const FindingSite> sites);
std::string wordingOf(const cause::UndefinedValue& value, std::span<const FindingSite> sites);

/// "on line 7 thread 3 reads ...". It names the file unless `from` is in the same one.
std::string originText(const UndefinedOrigin& origin, const SourceLine* from = nullptr);

/// "line 7", or "line 7 of tile.cuh" if `first` is in another file.
std::string lineText(const FindingSite& site, const FindingSite& first);

/// "thread (3,1) of block 2", and "element 7 of 'tile'".
std::string threadText(const Geometry& geometry, const FindingSite& site, bool withBlock = false);
std::string elementText(const cause::Place& place);

}  // namespace wc::report
