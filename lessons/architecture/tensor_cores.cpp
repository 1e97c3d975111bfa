// Topic 5: the work of a product on tensor cores, and what bounds it.
#include <fmt/format.h>

#include "counts/gpus/fit.hpp"
#include "kernels/product.hpp"
#include "lessons/architecture/exam.hpp"

namespace wc::lessons {
namespace {

constexpr uint32_t tensorSize = 1024;
constexpr uint64_t mmaSide = 16;

struct TensorWork {
  counts::Counts counts;
  uint64_t inputBytes = 0;

  uint64_t flopsPerMma() const { return counts.mma == 0 ? 0 : counts.flops / counts.mma; }
  counts::Roofline rooflineOn(const counts::GpuModel& gpu) const {
    return counts::rooflineOf(counts, counts::compulsoryTraffic(inputBytes), gpu);
  }
};

TensorWork modelTensorWork() {
  constexpr uint64_t n = tensorSize, tiles = n / mmaSide;
  return {{.flops = 2 * n * n * n, .mma = tiles * tiles * tiles}, 2 * n * n * bytesOf(ElementType::f16)};
}

TensorWork countTensorWork(Exam& exam) {
  constexpr uint32_t sampledRows = 64;
  const kernels::ProductInputs inputs = kernels::coarseProductInputs(tensorSize, exam.session.settings().seed);
  const kernels::ProductReference reference(inputs, sampledRows);
  const auto check = [&](const Launch& done) { return reference.check(done.buffer("c").as<float>(), 0); };

  // How a GPU splits a wmma load into requests is not documented, so its counters have nothing to be held against.
  const Experiment product{.name = fmt::format("wmma product, {} rows checked", reference.rowsChecked()),
                           .ptx = kernels::tensorProductPtx(),
                           .launch = kernels::tensorProductLaunch(inputs),
                           .check = check,
                           .onGpu = {.counters = false}};
  const uint64_t inputBytes = product.launch.buffer("a").bytes.size() + product.launch.buffer("b").bytes.size();
  return {exam.runs.emplace_back(exam.session.run(product)).counts(), inputBytes};
}

}  // namespace

void answerTensorCores(Exam& exam) {
  const TensorWork model = modelTensorWork(), counted = countTensorWork(exam);
  const counts::Roofline roofline = model.rooflineOn(exam.gpu);
  const Json given = {{"side", mmaSide},
                      {"n", tensorSize},
                      {"tiles", tensorSize / mmaSide},
                      {"tflops", roofline.peakGflops / 1000},
                      {"gigabytesPerSecond", roofline.gbPerSecond}};
  const Json position = {{"intensity", roofline.intensity()},
                         {"ridge", roofline.ridge()},
                         {"bound", roofline.computeBound() ? "compute" : "memory"}};
  exam.write("5a", {"mmaFlops", given, {{"flops", model.flopsPerMma()}}, {{"flops", counted.flopsPerMma()}}});
  exam.write("5b", {"mmaCount", given, {{"mma", model.counts.mma}}, {{"mma", counted.counts.mma}}});
  exam.write("5c", {"bound", given, position, {{"intensity", counted.rooflineOn(exam.gpu).intensity()}}});
}

}  // namespace wc::lessons
