// Clusters: their special registers, their barrier, and the addresses of each other's shared memory.
#include "emulator/isa/cluster.hpp"

#include "emulator/isa/compare.hpp"
#include "emulator/isa/integer.hpp"
#include "emulator/isa/mbarrier.hpp"
#include "emulator/isa/reductions.hpp"
#include "emulator/isa/table.hpp"

namespace wc::isa {
namespace {

Register alongAxis(Decoder& d, Special alongX, size_t axis) { return d.special(Special(size_t(alongX) + axis)); }

Register blockInCluster(Decoder& d, size_t axis) {
  return d.evaluate(meaning<remainder<uint32_t>>,
                    {alongAxis(d, Special::ctaidX, axis), alongAxis(d, Special::clusterX, axis)});
}

Register ownRank(Decoder& d) {
  Register rank = blockInCluster(d, 2);
  for (const size_t axis : {1, 0}) {
    rank = d.evaluate(meaning<multiplyAddLow<uint32_t>>,
                      {rank, alongAxis(d, Special::clusterX, axis), blockInCluster(d, axis)});
  }
  return rank;
}

/// The thread's own block keeps its plain addresses. A rank too large to hold stays one that no cluster has.
template <class T>
T addressInBlock(T address, uint32_t rank, uint32_t own) {
  const uint32_t peer = rank == own ? 0 : std::min(rank, 30U) + 1;
  return (address & ~T{~ownBlockMask}) | peer << peerShift;
}

template <class T>
uint32_t rankOfAddress(T address, uint32_t own) {
  const uint32_t peer = uint32_t(address) >> peerShift;
  return peer == 0 ? own : peer - 1;
}

void lowerMapAddress(Decoder& d) {
  d.compute(forType<addressInBlock<uint32_t>, addressInBlock<uint64_t>>(d.type()), d.result(d[0], d.type()),
            {d.source(d[1], d.type()), d.source(d[2], Type::u32), ownRank(d)});
}

void lowerRankOfAddress(Decoder& d) {
  d.compute(forType<rankOfAddress<uint32_t>, rankOfAddress<uint64_t>>(d.type()), d.result(d[0], Type::u32),
            {d.source(d[1], d.type()), ownRank(d)});
}

void lowerClusterArrive(Decoder& d) {
  d.emit(Fence{Fence::Kind::clusterArrive, d.order(Order::release), Scope::cluster});
}

/// A loop that asks, so that the scheduler lets the other blocks run as it does for any wait on memory.
void lowerClusterWait(Decoder& d) {
  const uint32_t again = d.builder().newLabel();
  const Register hasMet = d.temporary(Type::pred);
  d.emitNothing();
  d.emit(Label{again});
  d.emit(Query{Query::What::clusterHasMet, hasMet});
  d.emit(Branch{.label = again, .condition = hasMet, .negated = true});
  d.emit(Fence{Fence::Kind::clusterWait, Order::acquire, Scope::cluster});
}

/// The access lands at once, and then tells its mbarrier.
void emitWithDelivery(Decoder& d, Action access, uint32_t bytes) {
  Atomic delivery = arrivalAt(d, d[2]);
  delivery.b = d.constant(Type::u64, 0);
  delivery.c = d.constant(Type::u64, 0 - uint64_t{bytes});
  d.emit(std::move(access));
  d.emit(delivery);
}

void lowerAsyncStore(Decoder& d) {
  const auto count = uint8_t(d.has("v4") ? 4 : d.has("v2") ? 2 : 1), bytes = uint8_t(ptx::bytesOf(d.type()));
  if (count * bytes > 16) d.refuse("an access moves at most 16 bytes");
  Transfer store{true, d.address(d[0], d.space()), bytes, count};
  const std::vector<Register> values = d.sources(d[1], count, d.type());
  std::copy(values.begin(), values.end(), store.values.begin());
  emitWithDelivery(d, store, count * bytes);
}

void lowerAsyncReduction(Decoder& d) {
  const Atomic reduction{.address = d.address(d[0], d.space()),
                         .bytes = uint8_t(ptx::bytesOf(d.type())),
                         .update = updateOf(reductionOf(d), d.type()),
                         .b = d.source(d[1], d.type()),
                         .scope = Scope::cluster};
  emitWithDelivery(d, reduction, reduction.bytes);
}

constexpr ModifierSet clusterSets[] = {
    {"ss", "shared::cluster"},
    {"tx", "mbarrier::complete_tx::bytes"},
    {"word", "b32|b64|u32|u64|s32|s64|f32|f64"},
};

// clang-format off
constexpr Row clusterRows[] = {
    {"mapa{.ss}.u32|u64 d, a, rank",                                lowerMapAddress},
    {"getctarank{.ss}.u32|u64 d, a",                                lowerRankOfAddress},
    {"barrier.cluster.arrive{.release|relaxed}{.aligned}",          lowerClusterArrive},
    {"barrier.cluster.wait{.acquire}{.aligned}",                    lowerClusterWait},
    {"st.async{.weak|cluster}{.ss}.tx{.v2|v4}.word [a], b, [mbar]", lowerAsyncStore},
    {"red.async.relaxed.cluster{.ss}.tx.inc|dec.u32 [a], b, [mbar]",     lowerAsyncReduction},
    {"red.async.relaxed.cluster{.ss}.tx.min|max.u32|s32 [a], b, [mbar]", lowerAsyncReduction},
    {"red.async.relaxed.cluster{.ss}.tx.and|or|xor.b32 [a], b, [mbar]",  lowerAsyncReduction},
    {"red.async.relaxed.cluster{.ss}.tx.add.u32|s32|u64 [a], b, [mbar]", lowerAsyncReduction},
};
// clang-format on

}  // namespace

Register readClusterRegister(Decoder& d, std::string_view name) {
  if (name == "%cluster_ctarank") return ownRank(d);
  if (name == "%is_explicit_cluster") {
    return d.evaluate(meaning<notEqual<uint32_t>>, {d.special(Special::isExplicitCluster), d.constant(Type::u32, 0)});
  }
  if (name == "%cluster_nctarank") {
    const Meaning& times = meaning<multiplyLow<uint32_t>>;
    const Register area = d.evaluate(times, {d.special(Special::clusterX), d.special(Special::clusterY)});
    return d.evaluate(times, {area, d.special(Special::clusterZ)});
  }
  const size_t dot = name.find('.');
  const size_t axis = dot + 2 == name.size() ? std::string_view("xyzw").find(name.back()) : std::string_view::npos;
  const std::string_view vector = name.substr(0, dot);
  const bool countsClusters = vector == "%clusterid" || vector == "%nclusterid";
  if (axis > 3 || (!countsClusters && vector != "%cluster_ctaid" && vector != "%cluster_nctaid")) return none;
  if (axis == 3) return d.constant(Type::u32, 0);
  const Register size = alongAxis(d, Special::clusterX, axis);
  if (!countsClusters) return vector == "%cluster_ctaid" ? blockInCluster(d, axis) : size;
  return d.evaluate(meaning<divide<uint32_t>>,
                    {alongAxis(d, vector == "%clusterid" ? Special::ctaidX : Special::nctaidX, axis), size});
}

const Family clusterFamily = {"Clusters", clusterRows, clusterSets};

}  // namespace wc::isa
