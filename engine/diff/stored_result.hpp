// A result as --json wrote it, read back. What an older release did not write is absent, and never taken for 0.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "counts/counts.hpp"
#include "emulator/launch/finding.hpp"

namespace wc::engine {

/// A finding, or a piece of advice.
struct StoredRemark {
  std::string kind;
  std::string severity;  ///< "error", "warning" or "advice"
  std::string sentence;
  std::optional<SourceLine> place;
};

struct StoredLine {
  SourceLine source;
  std::string text;  ///< Empty if it was not kept.
  counts::Counts counts;
  counts::Counts optimized;  ///< With a prediction.
  double microseconds = 0;   ///< Likewise.
};

struct StoredKernel {
  struct Figure {
    std::string key;  ///< "globalLoads", "optimized.fma", "memory.dramReadBytes"
    uint64_t value = 0;
  };

  struct Prediction {
    double microseconds = 0;
    std::string limitedBy, gpu;
  };

  struct Timing {
    double microseconds = 0;
    std::string gpu;
  };

  struct Occupancy {
    double fraction = 0;
    std::optional<uint64_t> registers;
    uint64_t sharedBytes = 0;
    std::string limitedBy, gpu;

    bool operator==(const Occupancy&) const = default;
  };

  std::string name, entry;
  std::string lets;  ///< "n = 64, T = 16"
  Geometry geometry;
  uint64_t launches = 1;
  bool partial = false;
  std::vector<Figure> figures;
  std::optional<Prediction> prediction;
  std::optional<Timing> measured;
  std::optional<Occupancy> occupancy;
  std::vector<StoredLine> lines;
  std::vector<StoredRemark> remarks;
};

struct StoredResult {
  std::string path;
  std::vector<StoredKernel> kernels;
  std::vector<StoredRemark> remarks;  ///< On host code.
};

/// Of `run`, `compare` or `exec`, at one size or several. Throws InputError.
StoredResult readResult(const std::string& path);
/// The same for JSON that is known to be a result.
StoredResult storedResultOf(const nlohmann::ordered_json& result);

}  // namespace wc::engine
