// Measurements kept as JSON, so that a machine with no GPU can show what a real one did.
//
// A recording is found only by the very work that made it: the same PTX, launch and inputs.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "cuda_backend/measurement.hpp"
#include "emulator/launch/launch.hpp"

namespace wc::cuda {

struct RecordingKey {
  std::string work;    ///< Readable: the kernel, its geometry, its scalars and its buffers' types and shapes.
  std::string inputs;  ///< A SHA-256 of the buffers' contents, or the recipe that makes them.
  std::string ptx;     ///< hashOfPtx; empty for cuBLAS and the copy.

  /// Take the key before the launch runs, while its buffers still hold the inputs.
  static RecordingKey of(const Ptx& ptx, const Launch& launch);
  /// For inputs too large to make just for a look-up. `recipe` must determine them ("random, seed 1"); the buffers
  /// need their types and shapes but no bytes.
  static RecordingKey of(const Ptx& ptx, const Launch& launch, std::string recipe);
  static RecordingKey ofSgemm(uint32_t n, std::string recipe);
  static RecordingKey ofCopy(uint64_t bytes);

  auto operator<=>(const RecordingKey&) const = default;  // NOLINT(modernize-use-nullptr): it misfires on <=>
};

/// A SHA-256 of the PTX without its comments, line information and layout.
std::string hashOfPtx(std::string_view text);

class Recordings {
 public:
  /// Adds the recordings in a file's text. Throws InputError, which cites `name`, if it is damaged or of a later
  /// version.
  void load(std::string_view json, std::string_view name);
  /// The text of a file that holds them all, in a stable order.
  std::string toJson() const;

  /// Null if this work was never recorded, or only with other PTX or other inputs.
  const Measurement* find(const RecordingKey& key) const;
  /// Replaces any recording of the same work and inputs, whatever its PTX was.
  void add(const RecordingKey& key, Measurement measurement);

  const std::map<RecordingKey, Measurement>& all() const { return measurements_; }

 private:
  std::map<RecordingKey, Measurement> measurements_;
};

/// A SHA-256 of all the launch's buffers and symbols. Two machines that leave the same bits give the same digest.
std::string digestOfBuffers(const Launch& launch);

}  // namespace wc::cuda
