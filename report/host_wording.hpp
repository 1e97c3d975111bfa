// The sentences for the mistakes of host code.
#pragma once

#include <string>

#include "emulator/launch/host_causes.hpp"

namespace wc::report {

std::string wordingOf(const cause::InvalidFree& mistake);
std::string wordingOf(const cause::InvalidTransfer& mistake);
std::string wordingOf(const cause::HostDereference& mistake);
std::string wordingOf(const cause::RefusedLaunch& refusal);

}  // namespace wc::report
