// Uses every name of the public header of 0.1.0. Its argument is a library that stands in for the CUDA driver.
#include <array>
#include <cstdlib>
#include <iostream>
#include <span>
#include <sstream>
#include <type_traits>

#include <Eigen/Core>
#include <warpcount/warpcount.hpp>

#define EXPECT(...) expect((__VA_ARGS__), #__VA_ARGS__)

namespace {

using namespace warpcount;

int failures = 0;

void expect(bool holds, const char* text) {
  if (holds) return;
  std::cerr << "does not hold: " << text << '\n';
  ++failures;
}

template <class Thrown, class Call>
bool throws(const Call& call) {
  try {
    call();
  } catch (const Thrown& error) {
    return *error.what() != 0;
  }
  return false;
}

template <class T>
std::string shown(const T& value) {
  std::ostringstream text;
  text << value;
  return text.str();
}

static_assert(std::is_base_of_v<std::runtime_error, Error> && std::is_base_of_v<Error, InputError> &&
              std::is_base_of_v<Error, MissingError> && std::is_base_of_v<Error, GpuError>);
static_assert(Dim3() == Dim3(1, 1, 1) && Dim3(2U, 3L).x == 2 && Dim3(2U, 3L).y == 3 && Dim3(2U, 3L).z == 1);

void useArguments(const Module& module) {
  enum class Factor { two = 2 };
  const std::vector<float> in = {1, 2, 3, 4};
  std::array<float, 4> out{};
  Launch launch{.kernel = "scale",
                .grid = 2,
                .block = {2, 1},
                .sharedBytes = 0,
                .arguments = {input(in), output(out), Factor::two},
                .variables = {{"bias", Argument(0.5)}}};
  EXPECT(module.emulate(launch) && out == std::array{2.5F, 4.5F, 6.5F, 8.5F});

  launch = {"scale", 1, 4, 16, {input(std::span(in)), inOut(out), byValue(3.0F)}};
  const EmulateOptions options{.threads = 2, .checks = false, .timeoutSeconds = 60};
  EXPECT(module.emulate(launch, options) && out[3] == 12);

  const Eigen::Matrix2f matrix{{1, 2}, {3, 4}};
  Eigen::Matrix2f turned;
  launch.arguments = {input(matrix, Order::rowMajor), output(turned, Order::columnMajor), 1};
  EXPECT(module.emulate(launch) && turned == matrix.transpose());

  launch.arguments = {nullptr, inOut(turned, Order::rowMajor), true};
  EXPECT(!module.emulate(launch));
}

void useCounts(const Module& module) {
  std::vector<float> data(64);
  const Result result = module.emulate({"scale", 2, 32, 0, {input(data), output(data), 2}});
  const Counts expected{.globalLoads = 64,
                        .globalStores = 64,
                        .sharedLoads = 0,
                        .sharedStores = 0,
                        .constantLoads = 64,
                        .localLoads = 0,
                        .localStores = 0,
                        .globalBytes = 512,
                        .sharedBytes = 0,
                        .barriers = 0,
                        .barrierArrivals = 0,
                        .workgroups = 2,
                        .atomics = 0,
                        .fma = 64,
                        .flops = 128,
                        .mma = 0,
                        .globalLoadRequests = 2,
                        .globalStoreRequests = 2,
                        .sharedLoadRequests = 0,
                        .sharedStoreRequests = 0,
                        .globalLoadSectors = 8,
                        .globalStoreSectors = 8,
                        .sharedLoadWavefronts = 0,
                        .sharedStoreWavefronts = 0,
                        .bankConflicts = 0,
                        .warpInstructions = 30,
                        .threadInstructions = 960,
                        .branches = 0,
                        .divergentBranches = 0};
  // Not against the whole structure, to which a later release may add.
  for (const auto member : {&Counts::globalLoads,
                            &Counts::globalStores,
                            &Counts::sharedLoads,
                            &Counts::sharedStores,
                            &Counts::constantLoads,
                            &Counts::localLoads,
                            &Counts::localStores,
                            &Counts::globalBytes,
                            &Counts::sharedBytes,
                            &Counts::barriers,
                            &Counts::barrierArrivals,
                            &Counts::workgroups,
                            &Counts::atomics,
                            &Counts::fma,
                            &Counts::flops,
                            &Counts::mma,
                            &Counts::globalLoadRequests,
                            &Counts::globalStoreRequests,
                            &Counts::sharedLoadRequests,
                            &Counts::sharedStoreRequests,
                            &Counts::globalLoadSectors,
                            &Counts::globalStoreSectors,
                            &Counts::sharedLoadWavefronts,
                            &Counts::sharedStoreWavefronts,
                            &Counts::bankConflicts,
                            &Counts::warpInstructions,
                            &Counts::threadInstructions,
                            &Counts::branches,
                            &Counts::divergentBranches}) {
    EXPECT(result.counts.*member == expected.*member);
  }
  EXPECT(result.counts != Counts() && Counts(expected) == expected);
  EXPECT(shown(result.counts).find("globalLoads") != std::string::npos);
  EXPECT(module.emulate({.kernel = "greet"}).printed == "hi\n");
}

void useFindings(const Module& module) {
  std::vector<float> data(4);
  const Result result = module.emulate({"scale", 1, 5, 0, {input(data), output(data), 2}});
  const Finding& finding = result.findings.at(0);
  const Finding::Site& site = finding.sites.at(0);
  EXPECT(!result && finding.kind == "out-of-bounds" && finding.isError && !finding.message.empty());
  EXPECT(site.file == "kernels.ptx" && site.line == 15 && site.block == Dim3(0, 0, 0) && site.thread == Dim3(4, 0, 0));
  EXPECT(shown(finding).find(finding.message) != std::string::npos);
  EXPECT(shown(result).find(finding.message) != std::string::npos);
  EXPECT(module.emulate({.kernel = "spin"}, {.timeoutSeconds = 0.05}).findings.at(0).kind == "timeout");
}

void useGpu(const Module& module) {
  std::vector<float> data = {1, 2};
  const Launch launch{"scale", 1, 2, 0, {input(data), output(data), 2}};
  const Measurement measured = module.measure(launch);
  EXPECT(data[1] == 4 && !measured.gpu.empty() && !measured.driver.empty());
  EXPECT(0 < measured.minMs && measured.minMs <= measured.medianMs && measured.medianMs <= measured.maxMs);
  EXPECT(measured.counters.empty() && measured.countersOptimized.empty() && !measured.countersMissing.empty());
}

void useErrors(const Module& module) {
  const CompileOptions options{.includeDirectories = {"include"}, .definitions = {"FIRST=1"}, .flags = {"-G"}};
  EXPECT(throws<MissingError>([&] { return Module("program.cu", options); }));
  EXPECT(throws<InputError>([] { return Module("absent.ptx"); }));
  EXPECT(throws<Error>([&] { return module.emulate({.kernel = "absent"}); }));
}

void useClosedForms() {
  const ClosedForm naive = naiveProduct(32), tiled = tiledProduct(32, 16);
  EXPECT(naive.globalLoads == 65536 && naive.globalStores == 1024 && naive.fma == 32768);
  EXPECT(tiled.sharedLoads == 65536 && tiled.sharedStores == 4096 && tiled.barriers == 16);
  EXPECT(blockedProductLoads(32, 16, 16) == tiled.globalLoads);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  setenv("WARPCOUNT_LIBCUDA", argv[1], 1);
  setenv("WARPCOUNT_LIBCUPTI", "/nowhere", 1);
  setenv("WARPCOUNT_CUDA_HOME", "/nowhere", 1);
  const Module module("kernels.ptx");
  useArguments(module);
  useCounts(module);
  useFindings(module);
  useGpu(module);
  useErrors(module);
  useClosedForms();
  return failures == 0 ? 0 : 1;
}
