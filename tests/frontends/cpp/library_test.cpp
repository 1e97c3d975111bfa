// The library as its users see it: through the public header and the shared library alone.
#include <array>
#include <cfenv>
#include <future>
#include <span>
#include <sstream>

#include <Eigen/Core>
#include <warpcount/warpcount.hpp>

#include "base/files.hpp"
#include "tests/cuda_backend/stand_in.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace warpcount {
namespace {

using Floats = std::vector<float>;
using wc::test::mentions;
using wc::test::sourcePath;

const Module& fixtures() {
  static const Module loaded(sourcePath("tests/frontends/cpp/fixtures.ptx"));
  return loaded;
}

Launch scaling(Argument from, Argument to, int count, Argument factor = 1) {
  return {.kernel = "scale", .block = count, .arguments = {std::move(from), std::move(to), std::move(factor)}};
}

/// The buffer as a kernel sees it.
Floats seen(Argument argument, int count) {
  Floats elements(count);
  fixtures().emulate(scaling(std::move(argument), output(elements), count));
  return elements;
}

template <class T>
std::string shown(const T& value) {
  std::ostringstream text;
  text << value;
  return text.str();
}

/// What `call` throws as an Expected.
template <class Expected = InputError, class Call>
std::string refusal(Call call) {
  try {
    call();
  } catch (const Expected& error) {
    return error.what();
  }
  return "nothing was thrown";
}

template <class Data>
concept CanBeOutput = requires(Data&& data) {
  output(std::forward<Data>(data));
};
static_assert(CanBeOutput<Floats&> && CanBeOutput<std::span<float>> && CanBeOutput<Eigen::Block<Eigen::MatrixXf>>);
static_assert(!CanBeOutput<Floats> && !CanBeOutput<Eigen::MatrixXf>, "a temporary would dangle");
static_assert(!CanBeOutput<const Floats&> && !CanBeOutput<std::span<const float>> &&
              !CanBeOutput<const Eigen::MatrixXf&>);

}  // namespace

TEST_CASE("two host threads get Eigen's product and the closed forms from one module") {
  const Module tiling(sourcePath("kernels/ptx/tiling.ptx"));
  const auto isRight = [&](const std::string& kernel, int n, const ClosedForm& form) {
    Eigen::MatrixXf a(n, n), b(n, n), c(n, n);
    for (int i = 0; i < n * n; ++i) a(i) = static_cast<float>(i % 7), b(i) = static_cast<float>(i % 11);
    const Eigen::MatrixXf product = a.lazyProduct(b);
    const Launch launch{kernel, {(n + 15) / 16, (n + 15) / 16}, {16, 16}, 0, {input(a), input(b), output(c), a.rows()}};
    bool right = true;
    for (int repeat = 0; repeat < 10; ++repeat) {
      const Result result = tiling.emulate(launch, {.threads = 2});
      const Counts& counts = result.counts;
      right = right && result && c == product && counts.globalLoads == form.globalLoads &&
              counts.globalStores == form.globalStores && counts.sharedLoads == form.sharedLoads &&
              counts.sharedStores == form.sharedStores && counts.barriers == form.barriers && counts.fma == form.fma;
    }
    return right;
  };
  auto other = std::async(std::launch::async, isRight, "naive", 37, naiveProduct(37));
  CHECK(isRight("tiled16", 40, tiledProduct(40, 16)));
  CHECK(other.get());
  CHECK(blockedProductLoads(64, 16, 64) == 64 * 64 * (4 + 1));
}

TEST_CASE("a matrix reaches the kernel in the order asked for, however it is stored") {
  Eigen::MatrixXf m(2, 3);
  m << 1, 2, 3, 4, 5, 6;
  const Eigen::Matrix<float, 2, 3, Eigen::RowMajor> byRows = m;
  CHECK(seen(input(m), 6) == Floats{1, 2, 3, 4, 5, 6});
  CHECK(seen(input(byRows), 6) == Floats{1, 2, 3, 4, 5, 6});
  CHECK(seen(input(byRows, Order::columnMajor), 6) == Floats{1, 4, 2, 5, 3, 6});
  CHECK(seen(input(m + m), 6) == Floats{2, 4, 6, 8, 10, 12});
  CHECK(seen(inOut(m.row(1)), 3) == Floats{4, 5, 6});

  fixtures().emulate(scaling(input(Floats{7, 8, 9, 10}), output(m.rightCols(2)), 4));
  CHECK(seen(input(m), 6) == Floats{1, 7, 8, 4, 9, 10});
  fixtures().emulate(scaling(input(Floats{7, 8, 9, 10}), output(m.rightCols(2), Order::columnMajor), 4));
  CHECK(seen(input(m), 6) == Floats{1, 7, 9, 4, 8, 10});
}

TEST_CASE("numbers take their parameter's type, and structures pass as bytes") {
  struct Pair {
    int x, y;
  };
  enum class Extra { minusFour = -4 };
  std::array<int, 1> sum{};
  CHECK(fixtures().emulate(
      {.kernel = "sum", .arguments = {output(std::span(sum)), byValue(Pair{30, 5}), Extra::minusFour, nullptr}}));
  CHECK(sum[0] == 31);

  struct Point {
    float x, y;
  };
  const Point points[] = {{1, 2}, {3, 4}};
  Floats halves(4);
  const Result result = fixtures().emulate(scaling(input(points), output(halves), 4, 0.5));
  CHECK(halves == Floats{0.5, 1, 1.5, 2});
  CHECK_THAT(shown(result.counts), mentions("{globalLoads: 4, globalStores: 4, globalBytes: 32, workgroups: 1,"));
}

TEST_CASE("variables are set and read, and inOut is read again at each launch") {
  Floats y = {1, 1};
  std::array<unsigned, 1> visits{};
  Launch launch{.kernel = "number", .block = 2, .arguments = {inOut(y)}, .variables = {{"visits", output(visits)}}};
  CHECK(fixtures().emulate(launch));
  CHECK(y == Floats{101, 102});
  CHECK(visits[0] == 5 + 2);
  launch.variables = {{"offset", 1000}, {"visits", inOut(visits)}};
  CHECK(fixtures().emulate(launch));
  CHECK(y == Floats{1101, 1103});
  CHECK(visits[0] == 5 + 2 + 2);
}

TEST_CASE("a faulty kernel gives findings, and one that stopped leaves the outputs alone") {
  Floats y = {7, 7, 7};
  const Result stopped = fixtures().emulate(scaling(input(Floats{1, 2}), output(y), 3));
  REQUIRE(!stopped);
  CHECK(stopped.findings.at(0).sites.at(0).thread == Dim3(2, 0, 0));
  CHECK_THAT(shown(stopped), mentions("fixtures.ptx:21: error: out-of-bounds: "));
  CHECK(y == Floats{7, 7, 7});
  CHECK(!fixtures().emulate(scaling(input(Floats{}), output(y), 1)));

  const Launch unwritten{.kernel = "number", .arguments = {output(y)}};
  CHECK(fixtures().emulate(unwritten).findings.at(0).kind == "uninitialized");
  CHECK(fixtures().emulate(unwritten, {.checks = false}).findings.empty());
  CHECK(fixtures().emulate({.kernel = "spin"}, {.timeoutSeconds = 0.01}).findings.at(0).kind == "timeout");
}

TEST_CASE("the caller's rounding mode neither reaches a kernel nor changes") {
  const Floats x = {1 + 0x1p-23F};
  Floats y(1);
  std::fesetround(FE_UPWARD);
  fixtures().emulate(scaling(input(x), output(y), 1, x[0]));
  const int mode = std::fegetround();
  std::fesetround(FE_TONEAREST);
  CHECK(mode == FE_UPWARD);
  CHECK(y[0] == 1 + 0x1p-22F);
}

TEST_CASE("a wrong launch is refused with its cause") {
  Floats y(4);
  std::vector<int> z(1);
  const Argument in = input(y), out = output(y), pair = byValue(std::array{1, 2});
  const std::vector<std::pair<Launch, std::string>> cases = {
      {{}, "choose one with Launch::kernel"},
      {{"scales"}, "no kernel named 'scales'"},
      {{"spin", -1}, "a grid's extent cannot be -1"},
      {{"spin", 1, 2048}, "1024"},
      {{"scale", 1, 1, 0, {in}}, "scale(float const*, float*, float) takes 3 arguments, but the launch has 1"},
      {scaling(input(std::vector<double>(4)), out, 4), "takes a buffer of f32, not of f64"},
      {scaling(3, out, 4), "argument 1, the float const* of scale(float const*, float*, float): it takes input()"},
      {scaling(in, out, 4, in), "not a buffer"},
      {scaling(in, out, 4, 1e300), "1e+300 is not a number of magnitude"},
      {scaling(in, out, 4, pair), "it has 4 bytes, but the value has 8"},
      {scaling(inOut(y), out, 4), "the same memory"},
      {{"sum", 1, 1, 0, {output(z), 1, 1, nullptr}}, "use byValue()"},
      {{"sum", 1, 1, 0, {output(z), pair, 40000, nullptr}}, "40000 is not a whole number from -32768 to 32767"},
      {{"sum", 1, 1, 0, {output(z), pair, 0.5, nullptr}}, "0.5 is not a whole number"},
      {{"spin", 1, 1, 0, {}, {{"offsets", 1}}}, "variable named 'offsets'"},
      {{"spin", 1, 1, 0, {}, {{"offset", in}}}, "variable 'offset': it has 4 bytes, but the buffer has 16"}};
  for (const auto& wrong : cases) {
    CHECK_THAT(refusal([&] { fixtures().emulate(wrong.first, {.timeoutSeconds = 5}); }), mentions(wrong.second));
  }
  CHECK_THAT(refusal([] { fixtures().emulate({"spin"}, {.timeoutSeconds = 0}); }), mentions("timeoutSeconds"));
  CHECK_THAT(refusal([] { return Module("absent.ptx"); }), mentions("absent.ptx"));
  CHECK_THAT(refusal([] { tiledProduct(64, 0); }), mentions("side of 0"));
  CHECK_THAT(refusal([] { blockedProductLoads(64, 1, 0); }), mentions("side of 0"));
}

TEST_CASE("CUDA source goes through nvcc, with the caller's options") {
  const wc::TemporaryDirectory folder;
  wc::writeFile(folder / "hello.cu", "#include <tile.hpp>\n__global__ void hello() { printf(\"%d\", tile + MORE); }\n");
  const CompileOptions options{{sourcePath("tests/consumer")}, {"MORE=3"}, {"-include", "cstdio"}};
  {
    const wc::test::ScopedEnvironment hidden({"WARPCOUNT_CUDA_HOME=/nonexistent"});
    CHECK_THAT(refusal<MissingError>([&] { return Module(folder / "hello.cu"); }), mentions("nvcc was not found"));
  }
  try {
    const Module module(folder / "hello.cu", options);
    CHECK(module.emulate({}).printed == "19");
  } catch (const MissingError&) {
    wc::test::skip(wc::test::Need::toolkit);
  }
}

TEST_CASE("a launch is measured on the stand-in GPU, and its absence or failure is an exception") {
  Floats y(2);
  const Launch launch = scaling(input(Floats{1, 2}), output(y), 2, 3);
  {
    const wc::test::ScopedEnvironment none(wc::test::standInEnvironment("cuInit=100"));
    CHECK_THAT(refusal<MissingError>([&] { fixtures().measure(launch); }), mentions("GPU"));
  }
  {
    const wc::test::ScopedEnvironment failing(wc::test::standInEnvironment("cuLaunchKernel=700"));
    CHECK_THROWS_AS(fixtures().measure(launch), GpuError);
  }
  const wc::test::ScopedEnvironment gpu(wc::test::standInEnvironment());
  const Measurement measured = fixtures().measure(launch);
  CHECK(y == Floats{3, 6});
  CHECK(measured.gpu == wc::test::standInName);
  CHECK(measured.medianMs == wc::test::standInLaunchMs);
#ifdef STAND_IN_HAS_CUPTI
  CHECK(measured.counters.at("globalLoadSectors") == wc::test::standInCountUnoptimized);
  CHECK(measured.countersOptimized.at("globalLoadSectors") == wc::test::standInCountOptimized);
#else
  CHECK(!measured.countersMissing.empty());
#endif
}

}  // namespace warpcount
