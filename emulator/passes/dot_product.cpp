#include "emulator/passes/dot_product.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <optional>

#include "emulator/isa/bit_field.hpp"
#include "emulator/isa/convert.hpp"
#include "emulator/isa/half.hpp"
#include "emulator/isa/integer.hpp"
#include "emulator/passes/register_uses.hpp"

namespace wc::passes {
namespace {

using Kind = DotProduct::Kind;

/// A multiply-add, and what lies between it and the loads of its factors.
struct ProductForm {
  isa::Scalar multiplyAdd, conversion;
  uint8_t bytes;
  Kind kind;
  bool packsFour = false;  ///< nvcc gathers bytes with prmt, and multiplies them with dp4a.
};

constexpr isa::Scalar singleMultiplyAdd = isa::scalar<isa::fusedMultiplyAdd<float>>,
                      wordMultiplyAdd = isa::scalar<isa::multiplyAddLow<uint32_t>>;

constexpr ProductForm productForms[] = {
    {singleMultiplyAdd, nullptr, 4, Kind::f32},
    {isa::scalar<isa::multiplyThenAdd>, nullptr, 4, Kind::f32RoundedTwice},
    {isa::scalar<isa::fusedMultiplyAdd<double>>, nullptr, 8, Kind::f64},
    {isa::scalar<isa::onHalf<isa::halfMultiplyAdd>>, nullptr, 2, Kind::f16},
    {isa::scalar<isa::onBfloat<isa::halfMultiplyAdd>>, nullptr, 2, Kind::bf16},
    {singleMultiplyAdd, isa::scalar<isa::fromHalf>, 2, Kind::f16ToF32},
    {singleMultiplyAdd, isa::scalar<isa::fromBfloat>, 2, Kind::bf16ToF32},
    {wordMultiplyAdd, isa::scalar<isa::convert<uint32_t, int8_t>>, 1, Kind::s8},
    {wordMultiplyAdd, nullptr, 1, Kind::u8},
    {isa::scalar<isa::dotProduct4<int32_t, int32_t>>, nullptr, 1, Kind::s8, true},
    {isa::scalar<isa::dotProduct4<uint32_t, uint32_t>>, nullptr, 1, Kind::u8, true},
};

/// Works on places in one block's body.
class ProductFinder {
 public:
  ProductFinder(const Function& function, const std::vector<uint32_t>& reads, std::vector<isa::Operation>& body)
      : function_(function), reads_(reads), body_(body) {}

  std::vector<DotProduct> find() {
    std::vector<DotProduct> products;
    for (uint32_t place = 0; place < body_.size(); ++place) {
      std::optional<Match> match = matchAt(place);
      if (!match || !canGather(match->members)) continue;
      while (extend(*match)) {
      }
      products.push_back(gather(*match, place));
      floor_ = products.back().end;
      place = floor_ - 1;
    }
    return products;
  }

 private:
  static constexpr uint32_t none = isa::none, reach = 64;

  struct Match {
    Kind kind;
    std::vector<DotProduct::Term> terms;
    std::vector<uint32_t> members;  ///< Ascending, once it is complete.
  };

  const isa::Compute* computeAt(uint32_t place) const {
    return place != none ? std::get_if<isa::Compute>(&body_[place].action) : nullptr;
  }

  bool names(uint32_t place, isa::Register wanted, bool asResult) const {
    bool found = false;
    forEachOperand(
        body_[place], [&](isa::Register source) { found |= !asResult && source == wanted; },
        [&](isa::Register result) { found |= asResult && result == wanted; });
    return found;
  }

  /// The operation that makes this source for this reader alone. It joins the match.
  uint32_t takeProducer(uint32_t reader, size_t source, Match& match) const {
    const isa::Register value = computeAt(reader)->sources[source];
    for (uint32_t place = reader; reads_[value] == 1 && place-- > floor_ && reader - place < reach;) {
      if (names(place, value, true)) return match.members.emplace_back(place);
    }
    return none;
  }

  bool isPlainLoad(uint32_t place, uint32_t bytes) const {
    const auto* load = place != none ? std::get_if<isa::Transfer>(&body_[place].action) : nullptr;
    return load != nullptr && load->elementBytes == bytes && load->elements == 1 && load->order == isa::Order::weak &&
           load->address.space != Space::param && load->address.space != Space::local;
  }

  uint32_t takeFactor(uint32_t reader, size_t source, const ProductForm& form, Match& match) const {
    uint32_t place = takeProducer(reader, source, match);
    if (form.conversion != nullptr) {
      const isa::Compute* conversion = computeAt(place);
      place = conversion != nullptr && conversion->function == form.conversion ? takeProducer(place, 0, match) : none;
    }
    return isPlainLoad(place, form.bytes) ? place : none;
  }

  /// The load of each byte of a source, through at most so many layers of prmt.
  std::array<uint32_t, 4> takeBytes(uint32_t reader, size_t source, int layers, Match& match) const {
    std::array<uint32_t, 4> loads = {none, none, none, none};
    const uint32_t place = takeProducer(reader, source, match);
    if (isPlainLoad(place, 1)) return {place, none, none, none};
    const isa::Compute* permute = computeAt(place);
    if (layers == 0 || permute == nullptr || permute->function != isa::scalar<isa::permuteBytes>) return loads;
    const isa::RegisterInfo& selectors = function_.registers[permute->sources[2]];
    if (selectors.origin != isa::RegisterInfo::Origin::constant || (selectors.value & 0x8888) != 0) return loads;
    const std::array words = {takeBytes(place, 0, layers - 1, match), takeBytes(place, 1, layers - 1, match)};
    for (size_t byte = 0; byte < 4; ++byte)
      loads[byte] = words[selectors.value >> (4 * byte + 2) & 1][selectors.value >> 4 * byte & 3];
    return loads;
  }

  std::optional<Match> matchAt(uint32_t place) const {
    const isa::Compute* sum = computeAt(place);
    for (const ProductForm& form : productForms) {
      if (sum == nullptr || sum->function != form.multiplyAdd) continue;
      Match match{form.kind, {}, {place}};
      if (form.packsFour) {
        const auto first = takeBytes(place, 0, 2, match), second = takeBytes(place, 1, 2, match);
        for (size_t byte = 0; byte < 4; ++byte) match.terms.push_back({first[byte], second[byte]});
      } else {
        match.terms.push_back({takeFactor(place, 0, form, match), takeFactor(place, 1, form, match)});
      }
      std::sort(match.members.begin(), match.members.end());
      if (eachLoadIsOneFactor(match)) return match;
    }
    return std::nullopt;
  }

  bool eachLoadIsOneFactor(const Match& match) const {
    std::vector<uint32_t> factors, loads;
    for (const DotProduct::Term& term : match.terms) factors.insert(factors.end(), {term.first, term.second});
    std::sort(factors.begin(), factors.end());
    std::copy_if(match.members.begin(), match.members.end(), std::back_inserter(loads),
                 [&](uint32_t place) { return computeAt(place) == nullptr; });
    return factors == loads;
  }

  /// Adds the terms of the next multiply-add, if nothing else sees the sum so far.
  bool extend(Match& match) const {
    const uint32_t last = match.members.back();
    const isa::Register sum = computeAt(last)->result;
    uint32_t place = last + 1;
    for (; place < body_.size() && !names(place, sum, false); ++place) {
      if (place - last == reach) return false;
    }
    const std::optional<Match> next = place < body_.size() ? matchAt(place) : std::nullopt;
    if (!next || next->kind != match.kind || match.terms.size() + next->terms.size() > DotProduct::mostTerms)
      return false;
    if (computeAt(place)->sources[2] != sum || (reads_[sum] != 1 && computeAt(place)->result != sum)) return false;
    for (uint32_t between = last + 1; between < place; ++between) {
      if (names(between, sum, true)) return false;
    }
    std::vector<uint32_t> members;
    std::merge(match.members.begin(), match.members.end(), next->members.begin(), next->members.end(),
               std::back_inserter(members));
    if (!canGather(members)) return false;
    match.members = std::move(members);
    match.terms.insert(match.terms.end(), next->terms.begin(), next->terms.end());
    return true;
  }

  /// Whether all that lies between the members can go before them, and their addresses are then known at the start.
  bool canGather(const std::vector<uint32_t>& members) const {
    std::vector<isa::Register> read, written;
    const auto has = [](const std::vector<isa::Register>& list, isa::Register any) {
      return std::find(list.begin(), list.end(), any) != list.end();
    };
    bool can = true;
    for (uint32_t place = members.front(); place <= members.back(); ++place) {
      const bool isMember = std::binary_search(members.begin(), members.end(), place),
                 isCompute = computeAt(place) != nullptr;
      can &= isMember || isCompute;
      forEachOperand(
          body_[place],
          [&](isa::Register source) {
            if (!isMember || !isCompute) can &= !has(written, source);
            if (isMember) read.push_back(source);
          },
          [&](isa::Register result) {
            if (!isMember) can &= !has(read, result) && !has(written, result);
            if (isMember) written.push_back(result);
          });
    }
    return can;
  }

  DotProduct gather(const Match& match, uint32_t firstSum) {
    const std::vector<uint32_t>& members = match.members;
    const uint32_t end = members.back() + 1, begin = end - static_cast<uint32_t>(members.size());
    std::vector<isa::Operation> others, own;
    for (uint32_t place = members.front(); place < end; ++place) {
      (std::binary_search(members.begin(), members.end(), place) ? own : others).push_back(body_[place]);
    }
    std::copy(own.begin(), own.end(), std::copy(others.begin(), others.end(), body_.begin() + members.front()));

    const auto moved = [&](uint32_t place) {
      return begin + static_cast<uint32_t>(std::lower_bound(members.begin(), members.end(), place) - members.begin());
    };
    DotProduct product{match.kind, begin, end, moved(firstSum)};
    for (const DotProduct::Term& term : match.terms) product.terms.push_back({moved(term.first), moved(term.second)});
    return product;
  }

  const Function& function_;
  const std::vector<uint32_t>& reads_;
  std::vector<isa::Operation>& body_;
  uint32_t floor_ = 0;  ///< Where the last product ends.
};

}  // namespace

void fuseDotProducts(Function& function) {
  const std::vector<uint32_t> reads = countReads(function);
  for (BasicBlock& block : function.blocks) block.dotProducts = ProductFinder(function, reads, block.body).find();
}

}  // namespace wc::passes
