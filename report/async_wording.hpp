// The sentences for findings about bulk copies, wgmma, mbarriers and clusters.
#pragma once

#include <span>
#include <string>

#include "emulator/launch/finding.hpp"

namespace wc::report {

std::string wordingOf(const cause::AsyncRace& race, std::span<const FindingSite> sites);
std::string wordingOf(cause::AbsentBlock absent);
std::string wordingOf(cause::SumsInFlight sums, std::span<const FindingSite> sites);
std::string wordingOf(const cause::InvalidBulkCopy& copy);

/// What follows "128 threads wait on line 7".
std::string mbarrierWaitText(const cause::Stall::Waiters& waiters);

}  // namespace wc::report
