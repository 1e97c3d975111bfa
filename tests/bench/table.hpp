// A table of launches: kernels/NAME.tsv, for the kernels of kernels/NAME.cu.
//
// Its `output` column is a digest of all buffers after the launch: `ordered DIGEST`, or `unordered DIGEST` where
// atomics decide which element goes where, or `racy` for none. A run that gives another digest stops and prints it.
// Take a new row's from a run with --reference-path.
#pragma once

#include <string>
#include <vector>

#include "tests/bench/bench.hpp"

namespace wc::bench {

struct Row {
  std::string name, kernel, grid, block;
  std::vector<std::string> arguments;
  std::string output;
  std::string beside;  ///< An earlier row to compare with, in a table that has this column.
};

class Table {
 public:
  enum class Build : uint8_t { optimized, debug };

  /// Has no rows, and prints why, where there is no nvcc.
  Table(const Request& request, const std::string& name, Build build = Build::optimized);

  /// Those that the request wants.
  const std::vector<Row>& rows() const { return rows_; }
  Workload workload(const Row& row) const;
  /// The seconds that the request's other program takes for the row, on one thread and without checks.
  double otherProgramSeconds(const Row& row) const;

 private:
  const Request& request_;
  std::string ptxPath_;
  std::shared_ptr<const ptx::Module> module_;
  std::vector<Row> rows_;
};

}  // namespace wc::bench
