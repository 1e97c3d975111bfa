#include "emulator/isa/approximate.hpp"

#include "emulator/isa/decoder.hpp"
#include "emulator/isa/table.hpp"

namespace wc::isa {
namespace {

template <auto function>
void approximately(Decoder& d) {
  d.applyFloat(meaning<function>, d.has("ftz"));
  d.work().inexact = true;
}

/// For a function that does its own flushing.
template <auto function>
void approximatelyAsIs(Decoder& d) {
  d.apply(meaning<function>);
  d.work().inexact = true;
}

// clang-format off
constexpr Row approximateRows[] = {
    {"div.approx{.ftz}.f32 d, a, b", approximately<divideQuickly>},
    {"div.full{.ftz}.f32 d, a, b",   approximately<floatDivide<float>>},
    {"rcp.approx.f32 d, a",          approximately<reciprocal<float>>},
    {"rcp.approx.ftz.f32 d, a",      approximatelyAsIs<reciprocalFlushing>},
    {"rcp.approx.ftz.f64 d, a",      approximatelyAsIs<onUpperWord<reciprocal<double>>>},
    {"sqrt.approx{.ftz}.f32 d, a",   approximately<squareRoot<float>>},
    {"rsqrt.approx{.ftz}.f32 d, a",  approximately<reciprocalRoot<float>>},
    {"rsqrt.approx.f64 d, a",        approximately<reciprocalRoot<double>>},
    {"rsqrt.approx.ftz.f64 d, a",    approximatelyAsIs<onUpperWord<reciprocalRoot<double>>>},
    {"sin.approx{.ftz}.f32 d, a",    approximately<sine>},
    {"cos.approx{.ftz}.f32 d, a",    approximately<cosine>},
    {"lg2.approx{.ftz}.f32 d, a",    approximately<binaryLogarithm>},
    {"ex2.approx.f32 d, a",          approximately<powerOfTwo>},
    {"ex2.approx.ftz.f32 d, a",      approximatelyAsIs<powerOfTwoFlushing>},
    {"tanh.approx.f32 d, a",         approximately<hyperbolicTangent>},
};
// clang-format on

}  // namespace

const Family approximateFamily = {"Approximate functions", approximateRows};

}  // namespace wc::isa
