// The analysis that counts global accesses by allocation. Tally cannot: one instruction may reach several.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "counts/counts.hpp"
#include "emulator/exec/observer.hpp"

namespace wc::counts {

struct BufferCounts {
  std::string name;
  Counts counts;  ///< A request that spans several buffers counts for the first.
};

/// Those of global memory, and atomics. The others stay 0.
bool isKeptForBuffers(const Metric& metric);

/// Adds to `buffers`, which is in order of name and stays so.
void addToBuffer(std::vector<BufferCounts>& buffers, const BufferCounts& added);

class BufferTally final : public exec::Analysis {
 public:
  BufferTally();
  ~BufferTally() override;

  exec::Interests interests() const override { return {.totals = true}; }
  void beginLaunch(const exec::LaunchView& launch) override;
  exec::Observer& addObserver() override;

  /// Those that the last launch touched.
  std::vector<BufferCounts> buffers() const;

 private:
  class Worker;

  exec::SimdLevel simd_ = exec::SimdLevel::portable;
  std::vector<std::unique_ptr<Worker>> workers_;
};

}  // namespace wc::counts
