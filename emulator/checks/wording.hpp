// Puts an incident into words: who did what to which element, why that is wrong, and the likely cure.
#pragma once

#include "emulator/checks/reports.hpp"

namespace wc::checks {

const exec::Region& sharedVariableAt(const exec::LaunchView& launch, uint64_t offset);

Finding findingFor(const Incident& incident, const exec::LaunchView& launch);

}  // namespace wc::checks
