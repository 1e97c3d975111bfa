// The sentences for the mistakes of host code.
#pragma once

#include <string>

#include "emulator/launch/finding.hpp"

namespace wc::report {

std::string wordingOf(const cause::InvalidFree& mistake);
std::string wordingOf(const cause::InvalidTransfer& mistake);
std::string wordingOf(const cause::HostDereference& mistake);
std::string wordingOf(const cause::RefusedLaunch& refusal);
std::string wordingOf(const cause::UndefinedCopy& mistake);
std::string wordingOf(const cause::Leak& leak);
std::string wordingOf(const cause::StreamRace& race);
std::string wordingOf(const cause::NothingChecked& gap);

}  // namespace wc::report
