// Runs the corpus on a GPU, built as by ptxas -O0, and keeps what it printed and every buffer that it changed.
//
//   record_corpus data/conformance/corpus.zst
#include <cstdio>

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "tests/answers/recorder.hpp"
#include "tests/corpus/cases/corpus.hpp"

namespace wc::test {
namespace {

/// The driver writes a kernel's printf to our stdout, which stays with the file afterwards.
std::string printedByGpu(Gpu& gpu, const Ptx& ptx, Launch& launch) {
  const TemporaryDirectory directory;
  const std::string path = directory / "printed";
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT, 0600));
  if (!file || dup2(file.get(), STDOUT_FILENO) < 0) throw InputError("cannot send stdout to " + path);
  gpu.run(ptx, launch, Build::unoptimized);
  std::fflush(stdout);
  return readFile(path);
}

void recordCase(Gpu& gpu, const CorpusCase& each, CorpusBuild build, GpuAnswers& answers) {
  Launch launch = each.launch;
  const std::string printed = printedByGpu(gpu, corpusPtx(each.file, build), launch);
  answers.bytes[corpusAnswerName(launch, build, "printf")] = printed;
  for (const Argument& argument : launch.arguments) {
    const auto* buffer = std::get_if<Buffer>(&argument);
    if (buffer == nullptr || buffer->bytes == each.launch.buffer(buffer->name).bytes) continue;
    const std::span<const char> bytes = buffer->as<char>();
    answers.bytes[corpusAnswerName(launch, build, buffer->name)].assign(bytes.begin(), bytes.end());
  }
}

void recordCorpus(Gpu& gpu, GpuAnswers& answers) {
  if (!corpusIsCompiled()) throw MissingError("this build found no nvcc");
  answers.bytes["compiler"] = corpusCompiler();
  for (const CorpusCase& each : corpusCases()) {
    fmt::print(stderr, "{}\n", each.launch.kernel);
    for (const CorpusBuild build : corpusBuilds) recordCase(gpu, each, build, answers);
  }
}

}  // namespace
}  // namespace wc::test

int main(int argc, char** argv) { return wc::test::runRecorder(argc, argv, wc::test::recordCorpus); }
