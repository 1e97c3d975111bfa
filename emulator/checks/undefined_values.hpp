// Follows undefined values through one workgroup's registers, bit by bit, as MemorySanitizer does.
//
// Nothing here runs until the first such value is loaded. There is no rule for each instruction: its own meaning is
// tried with the undefined bits set in several ways, and the bits of the result that differ are undefined. So a value
// that a mask or a select drops is gone, and so are the rows of a matrix product that only unwritten rows feed.
#pragma once

#include <map>
#include <unordered_map>

#include "emulator/checks/lane_bytes.hpp"
#include "emulator/exec/context.hpp"

namespace wc::checks {

class UndefinedValues {
 public:
  using Use = cause::UndefinedValue::Use;

  UndefinedValues(const exec::LaunchView& launch, FindingSet& findings) : launch_(launch), findings_(findings) {}

  /// Hands over the findings.
  void finishWorkgroup();

  /// The origin that `key` names in this workgroup. The first case speaks for the rest.
  template <class Describe>
  OriginId originFor(uint64_t key, Describe&& describe) {
    const auto [entry, isNew] = originIds_.try_emplace(key, std::min<size_t>(origins_.size(), UINT16_MAX - 1));
    if (isNew && entry->second == origins_.size()) origins_.push_back(describe());
    return entry->second;
  }
  void nameOrigin(uint64_t key, OriginId id) { originIds_[key] = id; }
  const UndefinedOrigin& operator[](OriginId id) const { return origins_[id]; }

  /// Gives the results of a load or an atomic what it read.
  void load(const exec::Access& access, const UndefinedBytes& read);
  /// Adds the undefined bytes that a store or an atomic brings.
  void findStored(const exec::Access& access, UndefinedBytes& stored) const;

  void willRun(const isa::Operation& operation, exec::Site site, exec::Context& context);
  void willExchange(const exec::WarpExchange& exchange);

  void report(Use use, OriginId origin, exec::Site site, const exec::Context& context, uint32_t lane, uint32_t count,
              const std::string& output = {});

 private:
  /// A register's undefined bits: all of them in `lanes`, but for those of `partial`, which have theirs in `bits`.
  struct Taint {
    exec::LaneMask lanes, partial;
    std::vector<uint64_t> bits;
    WarpOrigins origins{};

    uint64_t at(uint32_t lane) const { return !lanes.has(lane) ? 0 : partial.has(lane) ? bits[lane] : ~uint64_t{0}; }
    void set(uint32_t lane, uint64_t undefined, isa::Width width);
  };

  const Taint* find(const exec::Value& value) const { return value.isTainted ? &taints_.at(&value) : nullptr; }
  /// Replaces the taint of these lanes by what `scratch_` holds, and empties that.
  void assign(exec::Value& value, const exec::LaneMask& lanes);
  void compute(const isa::Compute& compute, const exec::InstructionInfo& instruction, exec::Context& context);
  /// Reports the register if it is undefined, and then takes it for defined, so that one mistake makes one finding.
  void require(Use use, isa::Register slot, exec::Site site, exec::Context& context);

  const exec::LaunchView& launch_;
  FindingSet& findings_;
  std::unordered_map<const exec::Value*, Taint> taints_;
  Taint scratch_;
  std::vector<UndefinedOrigin> origins_;
  std::unordered_map<uint64_t, OriginId> originIds_;
  std::map<std::tuple<uint32_t, OriginId, Use>, Finding> uses_;
};

}  // namespace wc::checks
