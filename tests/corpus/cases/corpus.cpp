#include "tests/corpus/cases/corpus.hpp"

#include <bit>
#include <cstring>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "kernels/random.hpp"

namespace wc::test {
namespace {

using enum ElementType;

Buffer output(const char* name, ElementType type, uint64_t count) { return Buffer::unwritten(name, type, {count}); }

Buffer zeros(const char* name, ElementType type, uint64_t count) {
  Buffer buffer = output(name, type, count);
  buffer.written = true;
  return buffer;
}

/// Integers over their whole range; floats between -1 and 1.
uint64_t randomElement(ElementType type, Mulberry32& generator) {
  if (type == f32) return std::bit_cast<uint32_t>(static_cast<float>(generator.nextSigned()));
  if (type == f64) return std::bit_cast<uint64_t>(generator.nextSigned() / 1.1);  // Dividing fills the low bits.
  const uint64_t high = generator.next();
  const uint32_t low = generator.next();
  if (type == f16) return (low & 0x83FF) | (11 + high % 4) << 10;
  if (type == bf16) return (low & 0x807F) | (123 + high % 4) << 7;
  return high << 32 | low;
}

/// The values depend on the name's first letter, so that a kernel's inputs differ.
Buffer input(const char* name, ElementType type, uint64_t count) {
  Buffer buffer = zeros(name, type, count);
  Mulberry32 generator(static_cast<uint32_t>(name[0]));
  for (uint64_t i = 0; i < count; ++i) {
    const uint64_t bits = randomElement(type, generator);
    std::memcpy(&buffer.bytes[i * bytesOf(type)], &bits, bytesOf(type));
  }
  return buffer;
}

template <class T>
Scalar value(T scalar) {
  return Scalar::of(scalar);
}

/// The shape of a square matrix in CSR form, whose rows hold from 0 to `longest` entries.
struct SparseShape {
  Buffer rowStart, columns;

  SparseShape(uint32_t rows, uint32_t longest) : rowStart(zeros("rowStart", u32, rows + 1)) {
    Mulberry32 generator(rows);
    const std::span<uint32_t> starts = rowStart.as<uint32_t>();
    for (uint32_t row = 0; row < rows; ++row) starts[row + 1] = starts[row] + (row + 2) * 7 % (longest + 1);
    columns = zeros("columns", u32, starts[rows]);
    for (uint32_t& column : columns.as<uint32_t>()) column = generator.next() % rows;
  }
};

class CaseList {
 public:
  void inFile(const char* file) { file_ = file; }

  Launch& integers(const char* kernel, Geometry geometry, std::vector<Argument> arguments) {
    return cases_.emplace_back(CorpusCase{file_, {kernel, geometry, std::move(arguments)}}).launch;
  }

  Launch& floats(const char* kernel, Geometry geometry, std::vector<Argument> arguments) {
    integers(kernel, geometry, std::move(arguments));
    cases_.back().roundsFloats = true;
    return cases_.back().launch;
  }

  void inexact(const char* kernel, CorpusTolerance tolerance, Geometry geometry, std::vector<Argument> arguments) {
    floats(kernel, geometry, std::move(arguments));
    cases_.back().tolerance = tolerance;
  }

  std::vector<CorpusCase> take() { return std::move(cases_); }

 private:
  std::string file_;
  std::vector<CorpusCase> cases_;
};

void addCollective(CaseList& add) {
  add.inFile("collective");
  add.integers("treeReduce", {{4}, {128}, 512}, {input("in", u32, 900), output("sums", u32, 4), value(900)});
  add.inexact("sumOfSquares", {5e-7}, {{5}, {96}}, {input("in", f32, 4000), zeros("total", f32, 1), value(1000)});
  add.floats(
      "singlePassDot", {{6}, {64}},
      {input("a", f64, 999), input("b", f64, 999), output("partial", f64, 6), output("dot", f64, 1), value(999)});
  add.integers("argMax", {{3}, {96}},
               {input("in", f32, 250), zeros("best", u64, 1), zeros("largest", f32, 1), value(250)});
  add.floats("workEfficientScan", {{2}, {128}}, {input("in", f32, 512), output("out", f32, 512)});
  add.integers("compact", {{3}, {160}},
               {input("in", i16, 450), zeros("out", i16, 480), output("counts", i32, 3), value(450)});
  add.integers("histogram", {{3}, {100}}, {input("bytes", u8, 3000), zeros("bins", u32, 256), value(3000)});
  add.integers("bitonicSort", {{2}, {128}, 512}, {input("in", i32, 256), output("out", i32, 256)});
  add.integers("radixSort", {{2}, {128}}, {input("in", u16, 256), output("out", u16, 256)});
  add.integers("oddEvenSort", {{1}, {40}}, {input("in", f32, 80), output("out", f32, 80)});
  add.integers("lockedBuckets", {{2}, {48}}, {input("in", u32, 96), zeros("locks", i32, 4), zeros("sums", u32, 4)});
}

void addNumeric(CaseList& add) {
  add.inFile("numeric");
  add.floats("heatStencil", {{2, 3}, {16, 8}},
             {input("in", f32, 21 * 18), output("out", f32, 21 * 18), value(21), value(18)});
  add.floats("laplacian3d", {{2, 2, 2}, {4, 4, 3}}, {input("in", f64, 125), output("out", f64, 125), value(5)});
  add.floats("convolveImage", {{3, 2}, {8, 8}},
             {input("in", u8, 4 * 19 * 11), output("out", u8, 4 * 19 * 11), value(19), value(11)})
      .symbols = {input("weights", f32, 25)};
  add.integers("transpose", {{2, 1}, {32, 4}},
               {input("in", i16, 13 * 45), output("out", i16, 13 * 45), value(13), value(45)});
  add.floats("registerTiledProduct", {{1}, {64}},
             {input("a", f32, 32 * 24), input("b", f32, 24 * 32), output("c", f32, 32 * 32), value(24)});
  const SparseShape matrix(50, 22), graph(128, 4);
  add.floats("sparseProduct", {{4}, {128}},
             {matrix.rowStart, matrix.columns, input("values", f32, matrix.columns.elementCount()), input("x", f32, 50),
              output("y", f32, 50), value(50)});
  add.integers("breadthFirst", {{1}, {128}}, {graph.rowStart, graph.columns, output("distances", i32, 128)});
  add.floats("mandelbrot", {{3, 3}, {16, 8}}, {output("steps", u8, 40 * 20), value(40), value(20)});
  add.inexact("nBody", {2e-6, 2e-5}, {{2}, {32}, 512},
              {input("bodies", f32, 4 * 64), output("accelerations", f32, 3 * 64), value(64)});
  add.floats("fourier", {{1}, {64}}, {input("in", f32, 256), output("out", f32, 256)});
  add.inexact("softmax", {1e-6}, {{2}, {32, 2}}, {input("logits", f32, 4 * 70), output("out", f32, 4 * 70), value(70)});
  add.floats("layerNorm", {{3}, {32}},
             {input("in", f32, 3 * 75), input("gain", f32, 75), output("out", f32, 3 * 75), value(75)});
  add.inexact("attention", {2e-6, 5e-7}, {{2}, {32}},
              {input("q", f32, 512), input("k", f32, 512), input("v", f32, 512), output("out", f32, 512)});
  add.floats("quantizedProduct", {{1}, {48}},
             {input("weights", i8, 48 * 36), input("x", i8, 36), output("y", i8, 48), value(9), value(0.003F)});
}

void addLanguage(CaseList& add) {
  struct Particle {
    double position = 0.1;
    std::array<float, 2> velocity = {0.7F, -0.3F};
    int16_t charge = -5;
    bool alive = true;
    std::array<char, 5> padding{};
  };

  add.inFile("language");
  add.floats("exactMathF32", {{1}, {32}}, {input("in", f32, 32), output("out", f32, 17 * 32)});
  add.inexact("approximateMathF32", {2e-6, 5e-7}, {{1}, {16}}, {input("in", f32, 16), output("out", f32, 14 * 16)});
  add.floats("exactMathF64", {{1}, {16}}, {input("in", f64, 16), output("out", f64, 10 * 16)});
  add.inexact("approximateMathF64", {1e-15}, {{1}, {16}}, {input("in", f64, 16), output("out", f64, 9 * 16)});
  add.integers("wideIntegers", {{1}, {40}}, {input("in", u64, 80), output("out", u64, 5 * 40)});
  add.integers("recursion", {{1}, {40}},
               {input("in", i16, 240), output("sorted", i16, 240), output("numbers", i32, 40)});
  add.floats("indirectCalls", {{1}, {48}},
             {input("in", u32, 96), output("results", u32, 48), output("areas", f32, 48)});
  add.integers("interpreter", {{1}, {48}}, {input("programs", u8, 48 * 20), output("results", u32, 48), value(20)});
  add.floats("structsByValue", {{1}, {32}}, {value(Particle{}), input("times", f32, 32), output("out", f64, 32)});
  add.integers("everySpace", {{1}, {64}}, {input("global", i32, 64), output("out", i32, 64)});
  add.integers("heapList", {{1}, {36}}, {input("in", u32, 36), output("out", u32, 36)});
  add.integers("report", {{1}, {48}}, {input("in", f32, 48), output("negatives", i32, 1), value(48)});
}

void addTensor(CaseList& add) {
  const auto product = [](ElementType factors, ElementType sums, uint32_t n) {
    return std::vector<Argument>{input("a", factors, n * n), input("b", factors, n * n), input("c", sums, n * n),
                                 value(n)};
  };
  constexpr CorpusTolerance tensorSum{0, 4e-6};

  add.inFile("tensor");
  add.floats("halfPrecision", {{1}, {64}},
             {input("x", f16, 128), input("y", f16, 128), output("out", f16, 128), output("widened", f32, 64)});
  add.floats("bfloatUpdate", {{1}, {64}}, {input("gradients", bf16, 128), input("weights", bf16, 128), value(0.03F)});
  add.inexact("wmmaHalf", tensorSum, {{1}, {128}}, product(f16, f32, 32));
  add.inexact("wmmaBfloat", tensorSum, {{1}, {128}}, product(bf16, f32, 32));
  add.inexact("wmmaTf32", tensorSum, {{1}, {128}}, product(f32, f32, 32));
  add.integers("wmmaBytes", {{1}, {128}}, product(i8, i32, 32));
  add.floats("wmmaDouble", {{1}, {128}}, product(f64, f64, 16));
  add.inexact("pipelinedMma", tensorSum, {{1}, {128}},
              {input("a", f16, 32 * 48), input("b", f16, 48 * 16), output("c", f32, 32 * 16), value(48)});
  add.floats("pipelinedSum", {{1}, {64}}, {input("in", f32, 420), output("out", f32, 64), value(420)});
}

void addLibraries(CaseList& add) {
  add.inFile("libraries");
  add.floats("cubReduce", {{3}, {64}}, {input("in", f32, 768), output("sums", f32, 3)});
  add.integers("cubScan", {{1}, {64}}, {input("in", u32, 230), output("out", u32, 230), value(230)});
  add.integers("cubSort", {{1}, {64}}, {input("in", f32, 256), output("out", f32, 256)});
  add.integers("tiledGroups", {{1}, {32, 2}}, {input("in", i16, 64), output("out", i32, 256)});
  add.integers("wideTiles", {{1}, {128}}, {input("in", i16, 128), output("out", i32, 128)});
  add.integers("aggregatedAtomics", {{2}, {96}},
               {input("in", i32, 192), zeros("count", i32, 1), zeros("claimed", i32, 192)});
  add.integers("groupCopy", {{1}, {64}}, {input("in", i32, 768), output("out", i32, 64), value(3)});
  add.integers("producerConsumer", {{1}, {64}}, {input("in", u32, 128), output("out", u32, 32), value(4)});
  add.integers("chainedScan", {{4}, {64}},
               {input("in", u32, 256), output("out", u32, 256), output("totals", u32, 4), zeros("ready", i32, 4),
                zeros("ticket", i32, 1)});
}

}  // namespace

std::string_view nameOf(CorpusBuild build) {
  return std::array{"plain", "lineinfo", "debug"}[static_cast<size_t>(build)];
}

std::vector<CorpusCase> corpusCases() {
  CaseList list;
  for (const auto add : {addCollective, addNumeric, addLanguage, addTensor, addLibraries}) add(list);
  return list.take();
}

CorpusCase corpusCase(std::string_view kernel) {
  for (CorpusCase& each : corpusCases()) {
    if (each.launch.kernel == kernel) return std::move(each);
  }
  throw InputError(fmt::format("the corpus has no kernel {}", kernel));
}

bool corpusIsCompiled() { return WARPCOUNT_CORPUS_COMPILED; }

Ptx corpusPtx(const std::string& file, CorpusBuild build) {
  const std::string path = fmt::format("{}/{}.{}.ptx", WARPCOUNT_CORPUS_DIR, file, nameOf(build));
  return {path, readFile(path)};
}

std::shared_ptr<const ptx::Module> corpusModule(const std::string& file, CorpusBuild build) {
  static std::map<std::pair<std::string, CorpusBuild>, std::shared_ptr<const ptx::Module>> modules;
  auto& module = modules[{file, build}];
  if (!module) module = std::make_shared<const ptx::Module>(ptx::parse(corpusPtx(file, build)));
  return module;
}

std::string corpusCompiler() {
  constexpr std::string_view lead = ", release ";
  const std::string text = corpusPtx("libraries", CorpusBuild::plain).text;
  const size_t start = text.find(lead) + lead.size();
  return text.substr(start, text.find(',', start) - start);
}

std::string corpusAnswerName(const Launch& launch, CorpusBuild build, std::string_view part) {
  return fmt::format("{} {} {}", launch.kernel, part, nameOf(build));
}

}  // namespace wc::test
