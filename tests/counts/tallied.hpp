// Counts a kernel that a test has written in PTX.
#pragma once

#include <array>
#include <memory>
#include <string>

#include "counts/tally.hpp"
#include "emulator/exec/device.hpp"
#include "report/finding_wording.hpp"
#include "tests/support/catch.hpp"

namespace wc::test {

/// `text` is a module without its header.
inline std::shared_ptr<const ptx::Module> moduleOf(const std::string& text) {
  return std::make_shared<const ptx::Module>(
      ptx::parse({"test.ptx", ".version 7.2\n.target sm_80\n.address_size 64\n" + text}));
}

inline Profile tallied(const std::shared_ptr<const ptx::Module>& module, Launch launch,
                       const EmulationOptions& options = {}) {
  Tally tally;
  const Emulation emulation = emulate(module, launch, options, std::array<Analysis*, 1>{&tally});
  if (!emulation.findings.empty()) FAIL(messageOf(emulation.findings.front()));
  return tally.profile();
}

}  // namespace wc::test
