// ld, ldu and st. Eviction and prefetch hints are checked and then dropped.
#include <algorithm>

#include "emulator/isa/decoder.hpp"
#include "emulator/isa/table.hpp"

namespace wc::isa {
namespace {

constexpr uint32_t widestTransferBytes = 16;

void checkCachePolicy(Decoder& d) {
  if (d.has("L2::cache_hint") != (d.operandCount() == 3)) d.refuse(".L2::cache_hint and a cache policy go together");
  if (d.operandCount() == 3) d.source(d[2], Type::b64);
}

CacheOperator cacheOperator(const Decoder& d) {
  if (d.has("nc") || d.name() == "ldu") return CacheOperator::readOnly;
  if (d.has("cv") || d.has("wt")) return CacheOperator::uncached;
  return CacheOperator(d.which({"ca", "cg", "cs", "lu"}).value_or(0));
}

void decodeValues(Decoder& d, const Operand& operand, Transfer& transfer) {
  const Type type = d.type();
  const uint32_t count = d.has("v4") ? 4 : d.has("v2") ? 2 : 1;
  if (count * ptx::bytesOf(type) > widestTransferBytes) d.refuse("up to sm_90a an access moves at most 16 bytes");
  std::vector<Register> values;
  if (type == Type::b128) {
    const auto [lower, upper] = d.halves(operand);
    values = {lower, upper};
  } else {
    values = transfer.isStore ? d.sources(operand, count, type, Fit::orWider)
                              : d.results(operand, count, type, Fit::orWider);
  }
  transfer.elementBytes = uint8_t(std::min(ptx::bytesOf(type), 8U));
  transfer.elements = uint8_t(values.size());
  std::copy(values.begin(), values.end(), transfer.values.begin());
}

void lowerTransfer(Decoder& d) {
  Transfer transfer{.isStore = d.name() == "st", .order = d.order(Order::weak), .scope = d.scope(Scope::system)};
  const Operand& place = d[transfer.isStore ? 0 : 1];
  transfer.address = d.address(place, d.space());
  const Space space = transfer.address.space;
  if (transfer.isStore && (space == Space::param || space == Space::constant)) {
    d.refuse(place, "constants and a kernel's parameters cannot be written");
  }
  transfer.passesArgument = d.space() == Space::param && space == Space::local;
  transfer.cache = cacheOperator(d);
  checkCachePolicy(d);
  decodeValues(d, d[transfer.isStore ? 1 : 0], transfer);
  d.emit(transfer);
}

constexpr ModifierSet memorySets[] = {
    {"type", "b8|b16|b32|b64|b128|u8|u16|u32|u64|s8|s16|s32|s64|f32|f64"},
    {"vec", "v2|v4"},
    {"ss", "global|shared|shared::cta|shared::cluster"},
    {"writable", "global|shared|shared::cta|shared::cluster|local|param|param::func"},
    {"evict", "L1::evict_normal|L1::evict_unchanged|L1::evict_first|L1::evict_last|L1::no_allocate"},
    {"hint", "L2::cache_hint"},
    {"fetch", "L2::64B|L2::128B|L2::256B"},
};

// clang-format off
constexpr Row memoryRows[] = {
    {"ld{.weak}{.writable|const|param::entry}{.ca|cg|cs|lu|cv|evict}{.hint}{.fetch}{.vec}.type d, [a]{, policy}",
                                                                                              lowerTransfer},
    {"ld.global.nc{.ca|cg|cs|evict}{.hint}{.fetch}{.vec}.type d, [a]{, policy}",              lowerTransfer},
    {"ld.volatile{.ss|local}{.fetch}{.vec}.type d, [a]",                                      lowerTransfer},
    {"ld.relaxed|acquire.scope{.ss}{.evict}{.hint}{.fetch}{.vec}.type d, [a]{, policy}",      lowerTransfer},
    {"ld.mmio.relaxed.sys{.global}.type d, [a]",                                              lowerTransfer},
    {"ldu{.global}{.vec}.type d, [a]",                                                        lowerTransfer},
    {"st{.weak}{.writable}{.wb|cg|cs|wt|evict}{.hint}{.vec}.type [a], b{, policy}",           lowerTransfer},
    {"st.volatile{.ss|local}{.vec}.type [a], b",                                              lowerTransfer},
    {"st.relaxed|release.scope{.ss}{.evict}{.hint}{.vec}.type [a], b{, policy}",              lowerTransfer},
    {"st.mmio.relaxed.sys{.global}.type [a], b",                                              lowerTransfer},
};
// clang-format on

}  // namespace

const Family memoryFamily = {"Loads and stores", memoryRows, memorySets};

}  // namespace wc::isa
