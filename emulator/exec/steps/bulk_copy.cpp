// cp.async.bulk and its kin. A copy lands at once; whether anyone looks before it may is for an observer to judge.
//
// Every form goes through a staging buffer that holds the box's rows, or the range, without gaps or swizzle.
#include <algorithm>
#include <cstring>

#include "emulator/exec/steps/access_faults.hpp"
#include "emulator/exec/steps/addressing.hpp"
#include "emulator/exec/steps/step.hpp"
#include "emulator/exec/workgroup/cluster.hpp"
#include "emulator/isa/floating.hpp"
#include "emulator/isa/mbarrier.hpp"
#include "emulator/isa/reductions.hpp"
#include "emulator/isa/tensor_box.hpp"

namespace wc::exec {
namespace {

using isa::chunkBytes;
using Mistake = cause::InvalidBulkCopy;

ptx::Type typeOfElements(const TensorMap& map) {
  using enum ptx::Type;
  constexpr ptx::Type types[] = {u8, u16, u32, s32, u64, s64, f16, f32, f64, bf16, f32, f32, f32};
  return types[static_cast<size_t>(map.type)];
}

/// Atomically, since other workers may be reducing into the same bytes.
void reduceInto(std::byte* to, const std::byte* from, size_t bytes, isa::Scalar update, uint32_t elementBytes) {
  withElementType(elementBytes, [&](auto operand) {
    using Bits = decltype(operand);
    for (size_t at = 0; at < bytes; at += sizeof operand) {
      std::memcpy(&operand, from + at, sizeof operand);
      auto* place = reinterpret_cast<Bits*>(to + at);
      Bits old = __atomic_load_n(place, __ATOMIC_RELAXED);
      while (!__atomic_compare_exchange_n(place, &old, static_cast<Bits>(update(old, operand, 0, 0, {})), true,
                                          __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
      }
    }
  });
}

/// Where one end of a copy lies. Range i holds the staged bytes from `staged[i]` on.
struct CopyEnd {
  Space space = Space::shared;
  const Region* region = nullptr;
  uint32_t peer = isa::none;
  std::vector<BulkAccess::Range> ranges;
  std::vector<uint32_t> staged;

  void add(uint64_t offset, uint32_t bytes, uint32_t stagedAt) {
    ranges.push_back({offset, bytes});
    staged.push_back(stagedAt);
  }
};

/// One thread's copy.
class BulkTransfer {
 public:
  BulkTransfer(const isa::BulkCopy& copy, Context& context, Site site, uint32_t lane, Bytes& staging)
      : copy_(copy),
        context_(context),
        site_(site),
        lane_(lane),
        staging_(staging),
        storeKind_(copy.reduction == isa::Reduction::copy ? AccessKind::store : AccessKind::atomic) {
    lanes_.add(lane);
  }

  void run() {
    copy_.form == isa::BulkCopy::Form::range ? placeRange() : placeBox();
    if (copy_.mbarrier.base != isa::none) {
      const Target target = targetOf(copy_.mbarrier);
      const Region& variable = regionOf(target, sizeof(uint64_t), sizeof(uint64_t), AccessKind::atomic);
      mbarrier_ = static_cast<uint32_t>(variable.storage + target.address - variable.address);
      mbarrierPeer_ = peerOf(context_, target.peer, site_, lane_);
    }
    read();
    if (copy_.blocks == isa::none) return write();
    for (const uint32_t rank : SetBits(static_cast<uint16_t>(valueOf(copy_.blocks)))) {
      to_.peer = mbarrierPeer_ = peerOf(context_, rank, site_, lane_);
      write();
    }
  }

 private:
  uint64_t valueOf(passes::Slot slot) const { return context_.registers[slot].at(lane_); }

  Target targetOf(const isa::Address& address) const {
    return context_.plan.targetOf(address.space, valueOf(address.base) + address.offset);
  }

  [[noreturn]] void refuse(Mistake mistake, FindingKind kind = FindingKind::launchFailure) const {
    context_.fault(kind, site_, lane_, std::move(mistake));
  }

  /// Throws Fault, at the first chunk that lies outside, unless one region holds all the bytes.
  const Region& regionOf(Target target, uint64_t bytes, uint32_t alignment, AccessKind kind) const {
    const auto shown = static_cast<uint8_t>(std::min<uint64_t>(bytes, chunkBytes));
    const Access access{.site = site_,
                        .kind = kind,
                        .bytes = shown,
                        .elements = static_cast<uint8_t>(std::max(shown / elementBytes_, 1U))};
    const Region* region = context_.plan.regionAt(target);
    if (region == nullptr || !region->holds(target.address, bytes)) {
      if (region != nullptr) target.address += (region->address + region->bytes - target.address) / shown * shown;
      faultOutOfBounds(context_, access, lane_, target);
    }
    if (target.address % alignment != 0) faultMisaligned(context_, access, lane_, target, alignment);
    return *region;
  }

  /// Returns the offset at which these bytes start.
  uint64_t placeEnd(CopyEnd& end, Target target, uint64_t bytes, uint32_t alignment) {
    const Region& region = regionOf(target, bytes, alignment, &end == &from_ ? AccessKind::load : storeKind_);
    end.space = target.space;
    end.region = target.space == Space::global ? &region : nullptr;
    end.peer = peerOf(context_, target.peer, site_, lane_);
    return target.address - region.address + (target.space == Space::shared ? region.storage : 0);
  }

  void chooseUpdate(ptx::Type type, bool flushes) {
    if (copy_.reduction == isa::Reduction::copy) return;
    update_ = isa::updateOf(copy_.reduction, type);
    if (update_ == nullptr) refuse({Mistake::Reason::reduction});
    if (flushes) update_ = isa::scalar<isa::addFlushing>;
  }

  void placeRange() {
    const auto bytes = static_cast<uint32_t>(valueOf(copy_.bytes));
    if (bytes % chunkBytes != 0) refuse({Mistake::Reason::size, bytes, chunkBytes}, FindingKind::misaligned);
    elementBytes_ = ptx::bytesOf(copy_.type);
    chooseUpdate(copy_.type, false);
    if (bytes != 0) {
      from_.add(placeEnd(from_, targetOf(copy_.from), bytes, chunkBytes), bytes, 0);
      to_.add(placeEnd(to_, targetOf(copy_.to), bytes, chunkBytes), bytes, 0);
    }
    staging_.resize(bytes);
  }

  TensorMap readMap(const isa::Address& address) const {
    const Target target = targetOf(address);
    if (target.space == Space::shared || target.space == Space::local) {
      refuse({.reason = Mistake::Reason::tensorMap,
              .rule = "it must lie in a __grid_constant__ parameter, or in constant or global memory"});
    }
    const Region& region = regionOf(target, sizeof(TensorMap), TensorMap::alignment, AccessKind::load);
    TensorMap map;
    std::memcpy(static_cast<void*>(&map),
                reinterpret_cast<const std::byte*>(region.storage) + (target.address - region.address), sizeof map);
    if (std::optional<std::string> rule = map.brokenRule())
      refuse({.reason = Mistake::Reason::tensorMap, .rule = std::move(*rule)});
    if (map.rank() != copy_.coordinates.size()) {
      refuse({Mistake::Reason::dimensions, static_cast<int64_t>(copy_.coordinates.size()), map.rank()});
    }
    if ((map.isIm2col != 0) != (copy_.form == isa::BulkCopy::Form::im2col))
      refuse({Mistake::Reason::mode, map.isIm2col});
    return map;
  }

  std::vector<int32_t> readCoordinates(bool loads) const {
    std::vector<int32_t> coordinates;
    for (const passes::Slot slot : copy_.coordinates) {
      coordinates.push_back(static_cast<int32_t>(valueOf(slot)));
      if (!loads && coordinates.back() < 0) refuse({Mistake::Reason::negativeStore, coordinates.back()});
    }
    return coordinates;
  }

  std::vector<isa::BoxRow> rowsOf(TensorMap map, std::span<const int32_t> coordinates, bool loads) const {
    std::vector<int32_t> offsets;
    offsets.reserve(copy_.offsets.size());
    for (const passes::Slot slot : copy_.offsets) offsets.push_back(static_cast<uint16_t>(valueOf(slot)));
    const int64_t startByte = int64_t{coordinates[0]} * elementBytes_;
    if (startByte % chunkBytes != 0)
      refuse({Mistake::Reason::rowStart, startByte, chunkBytes}, FindingKind::misaligned);
    // A GPU stores whole chunks, even past the end of a row.
    const uint64_t chunkElements = chunkBytes / elementBytes_;
    if (!loads) map.extents[0] = (map.extents[0] + chunkElements - 1) / chunkElements * chunkElements;
    std::vector<isa::BoxRow> rows;
    isa::findBoxRows(map, coordinates, offsets, rows);
    return rows;
  }

  void placeBox() {
    constexpr uint32_t boxAlignment = 128;
    const bool loads = copy_.mbarrier.base != isa::none;
    TensorMap map = readMap(loads ? copy_.from : copy_.to);
    std::vector<int32_t> coordinates = readCoordinates(loads);
    if (map.interleave != 0) map = isa::withSlicesAsRows(map, coordinates);
    CopyEnd &tensor = loads ? from_ : to_, &box = loads ? to_ : from_;
    const uint32_t rowBytes = map.rowBytes(), pitch = isa::rowPitchOf(map);
    elementBytes_ = map.elementBytes();
    chooseUpdate(typeOfElements(map),
                 map.type == TensorMap::Type::f32Flushed || map.type == TensorMap::Type::tf32Flushed);
    roundsToTf32_ = loads && map.type >= TensorMap::Type::tf32;
    // A swizzle stays within its span, so whole spans cover all that it can reach.
    const uint64_t spans = (isa::rowCountOf(map) * pitch + map.swizzleBytes() - 1) / map.swizzleBytes();
    const auto start = static_cast<uint32_t>(
        placeEnd(box, targetOf(loads ? copy_.to : copy_.from), spans * map.swizzleBytes(), boxAlignment));

    const std::vector<isa::BoxRow> rows = rowsOf(map, coordinates, loads);
    staging_.resize(rows.size() * rowBytes);
    if (loads)
      std::fill_n(reinterpret_cast<uint16_t*>(staging_.data()), staging_.size() / 2,
                  map.fill != 0 ? isa::outsideTensorNan : 0);
    for (uint32_t index = 0; index < rows.size(); ++index) {
      const isa::BoxRow& row = rows[index];
      if (row.bytes != 0) placeRow(tensor, row, index * rowBytes + row.skippedBytes);
      for (uint32_t at = 0; at < (loads ? rowBytes : row.bytes); at += chunkBytes) {
        box.add(isa::swizzled(start + index * pitch + at, map.swizzleBytes()), chunkBytes, index * rowBytes + at);
      }
    }
  }

  /// The first row decides which allocation the tensor is.
  void placeRow(CopyEnd& tensor, const isa::BoxRow& row, uint32_t stagedAt) {
    const Region* known = tensor.region;
    if (known == nullptr || !known->holds(row.address, row.bytes)) {
      placeEnd(tensor, {Space::global, row.address}, row.bytes, 1);
      if (known != nullptr) {
        const cause::Access access{&tensor == &from_ ? AccessKind::load : storeKind_, Space::global, chunkBytes};
        const cause::Place place{known->name, static_cast<int64_t>(row.address - known->address), known->bytes,
                                 elementBytes_};
        context_.fault(FindingKind::outOfBounds, site_, lane_, cause::OutOfBounds{access, place});
      }
    }
    tensor.add(row.address - tensor.region->address, row.bytes, stagedAt);
  }

  /// Tells the observers, and returns what the end's offsets count from.
  std::byte* open(const CopyEnd& end, AccessKind kind) const {
    const BulkAccess access{site_,      kind,     end.space, &lanes_,       end.ranges, elementBytes_,
                            end.region, end.peer, mbarrier_, mbarrierPeer_, nullptr,    &context_};
    for (Observer* observer : context_.observers.everyone) {
      if (!end.ranges.empty()) observer->accessedInBulk(access);
    }
    return end.region != nullptr ? reinterpret_cast<std::byte*>(end.region->storage)
                                 : context_.cluster->sharedOf(context_, end.peer);
  }

  void read() {
    const std::byte* memory = open(from_, AccessKind::load);
    for (size_t index = 0; index < from_.ranges.size(); ++index) {
      const auto [offset, bytes] = from_.ranges[index];
      std::byte* staged = &staging_[from_.staged[index]];
      std::memcpy(staged, memory + offset, bytes);
      for (uint32_t& word : std::span(reinterpret_cast<uint32_t*>(staged), roundsToTf32_ ? bytes / 4 : 0))
        word = isa::roundedToTf32(word);
    }
  }

  void write() {
    std::byte* memory = open(to_, storeKind_);
    for (size_t index = 0; index < to_.ranges.size(); ++index) {
      const auto [offset, bytes] = to_.ranges[index];
      const std::byte* staged = &staging_[to_.staged[index]];
      if (update_ != nullptr) {
        reduceInto(memory + offset, staged, bytes, update_, elementBytes_);
      } else {
        std::memcpy(memory + offset, staged, bytes);
      }
    }
    ++context_.polling.changes;
    if (mbarrier_ == isa::none || staging_.empty()) return;
    context_.cluster->updateMbarrier(context_, site_, mbarrierPeer_, mbarrier_, isa::scalar<isa::arriveOn<false>>, 0,
                                     -static_cast<int64_t>(staging_.size()));
  }

  const isa::BulkCopy& copy_;
  Context& context_;
  Site site_;
  uint32_t lane_;
  Bytes& staging_;
  AccessKind storeKind_;
  LaneMask lanes_;
  CopyEnd from_, to_;
  uint32_t elementBytes_ = 1;
  uint32_t mbarrier_ = isa::none, mbarrierPeer_ = isa::none;
  isa::Scalar update_ = nullptr;
  bool roundsToTf32_ = false;
};

class BulkCopyStep final : public Step {
 public:
  explicit BulkCopyStep(const isa::BulkCopy& copy) : copy_(copy) {}

  void run(Context& context) override {
    refuseIfStale(context, site, "a bulk copy");
    context.lanes.forEach([&](uint32_t lane) { BulkTransfer(copy_, context, site, lane, staging_).run(); });
  }

 private:
  const isa::BulkCopy& copy_;
  Bytes staging_;
};

}  // namespace

std::unique_ptr<Step> makeBulkCopyStep(const isa::BulkCopy& copy) { return std::make_unique<BulkCopyStep>(copy); }

}  // namespace wc::exec
