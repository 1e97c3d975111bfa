// Topic 5: the work of a product on tensor cores, and what bounds it.
#include <utility>

#include <fmt/format.h>

#include "counts/gpus/roofline.hpp"
#include "kernels/product_reference.hpp"
#include "kernels/tensor_product.hpp"
#include "lessons/architecture/exam.hpp"
#include "lessons/figures.hpp"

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
  const kernels::ProductInputs inputs = kernels::coarseProductInputs(tensorSize, exam.seed());
  const kernels::ProductReference reference(inputs, sampledRows);
  const auto check = [&](const Launch& done) { return reference.check(done.buffer("c").as<float>(), 0); };

  Launch launch = kernels::tensorProductLaunch(inputs);
  const uint64_t inputBytes = launch.buffer("a").bytes.size() + launch.buffer("b").bytes.size();
  // How a GPU splits a wmma load into requests is not documented, so its counters have nothing to be held against.
  const Experiment product{.name = fmt::format("wmma product, {} rows checked", reference.rowsChecked()),
                           .ptx = kernels::tensorProductPtx(),
                           .check = check,
                           .onGpu = {.counters = false}};
  return {exam.run(product, std::move(launch)).counts(), inputBytes};
}

void answerBound(Exam& exam, const counts::Roofline& model, const counts::Roofline& counted) {
  const char* bound = model.computeBound() ? "compute" : "memory";
  exam.write("5c",
             {fmt::format("The GPU has {} Tflop/s and {} GB/s. If each input is read once, what bounds that product?",
                          model.peakGflops / 1000, model.gbPerSecond),
              fmt::format("It does {} flops a byte, against a ridge of {:.1f}, so it is {}-bound.", model.intensity(),
                          model.ridge(), bound),
              {{"intensity", figure(model.intensity())}, {"ridge", figure(model.ridge())}, {"bound", bound}},
              {{"intensity", figure(counted.intensity())}}});
}

}  // namespace

void answerTensorCores(Exam& exam) {
  const TensorWork model = modelTensorWork(), counted = countTensorWork(exam);
  exam.write(
      "5a", {fmt::format("How many flops are in one {0} x {0} x {0} MMA?", mmaSide),
             fmt::format("{}: a multiply and an add for each of {}^3 products.", grouped(model.flopsPerMma()), mmaSide),
             {{"flops", model.flopsPerMma()}},
             {{"flops", counted.flopsPerMma()}}});
  exam.write("5b", {fmt::format("How many such MMAs make the product of two {0} x {0} FP16 matrices?", tensorSize),
                    fmt::format("{}, which is {}^3.", grouped(model.counts.mma), tensorSize / mmaSide),
                    {{"mma", model.counts.mma}},
                    {{"mma", counted.counts.mma}}});
  answerBound(exam, model.rooflineOn(exam.gpu()), counted.rooflineOn(exam.gpu()));
}

}  // namespace wc::lessons
