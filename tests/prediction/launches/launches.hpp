// The launches that the prediction is held to. A table has a row for each.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "emulator/launch/launch.hpp"
#include "emulator/ptx/module.hpp"

namespace wc::test {

/// A row's cells, by the names in the heading.
using TableRow = std::map<std::string, std::string>;

/// Of a file with tabs between its cells. Lines that start with # are remarks.
std::vector<TableRow> readTable(const std::string& path);

struct ListedLaunch {
  std::string name;
  std::string family;  ///< Those of one family do the same work, so their times can be compared.
  std::shared_ptr<const ptx::Module> module;
  /// A buffer that the table gives no fill has no bytes here: its values steer nothing, and it may be very large.
  Launch launch;
  uint64_t emulated = 0;  ///< How many workgroups from the middle of the grid stand for it; 0 for all.
};

/// The PTX is a built-in kernel's, or else in `ptxFolder`.
ListedLaunch launchOf(const TableRow& row, const std::string& ptxFolder);

}  // namespace wc::test
