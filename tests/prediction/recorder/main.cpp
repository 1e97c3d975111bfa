// record_prediction times|once|resources PTX_FOLDER TABLE...    See record.sh.
#include <cstdio>
#include <optional>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "cuda_backend/gpu.hpp"
#include "cuda_backend/toolkit.hpp"
#include "tests/prediction/launches/launches.hpp"

using namespace wc::test;

namespace {

void printResources(const ListedLaunch& listed) {
  const KernelResources used = kernelResources(listed.module->source, listed.launch.kernel, 90).value();
  fmt::print("{}\t{}\t{}\t{}\t{}\n", listed.name, used.registers, used.staticSharedBytes, used.spillStoreBytes,
             used.spillLoadBytes);
}

void record(const std::string& mode, const std::string& ptxFolder, const std::vector<std::string>& tables) {
  std::optional<Gpu> gpu;
  if (mode == "resources") {
    fmt::print("# What ptxas says for sm_90.\nname\tregisters\tstaticSharedBytes\tspillStoreBytes\tspillLoadBytes\n");
  } else {
    gpu.emplace();
    fmt::print("# Measured on an {}, driver {}.\nname\tmicroseconds\n", gpu->info().name, gpu->info().driver);
  }
  for (const std::string& table : tables) {
    for (const TableRow& row : readTable(table)) {
      const ListedLaunch listed = launchOf(row, ptxFolder);
      if (!gpu) {
        printResources(listed);
        continue;
      }
      const auto timing = gpu->measureInPlace(listed.module->source, listed.launch, mode == "times").timing;
      fmt::print("{}\t{:.2f}\n", listed.name, timing ? 1e3 * timing->medianMs : 0);
      std::fflush(stdout);
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc < 4) throw wc::InputError("usage: record_prediction times|once|resources PTX_FOLDER TABLE...");
    record(argv[1], argv[2], {argv + 3, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "record_prediction: {}\n", error.what());
    return 1;
  }
}
