// Tests speak of every layer, so they see all of their names. The build includes this in each test's source.
#pragma once

namespace wc {

// clang-format off
namespace exec {} namespace checks {} namespace counts {} namespace kernels {} namespace cuda {} namespace engine {}
namespace report {}
// clang-format on

namespace test {
using namespace exec;
using namespace checks;
using namespace counts;
using namespace kernels;
using namespace cuda;
using namespace engine;
using namespace report;
}  // namespace test

}  // namespace wc
