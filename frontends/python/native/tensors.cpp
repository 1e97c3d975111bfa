// PyTorch's memory, and the place of its operators among a stream's commands. Python computes those on the CPU.
#include <set>
#include <span>

#include "emulator/exec/written_bytes.hpp"
#include "frontends/python/native/script.hpp"

namespace wc::python {
namespace {

using cudart::addressOf;
using cudart::Needs;
using cudart::Runtime;

constexpr const char* tensorOrigin = "tensor";

struct TensorMemory {
  uint64_t bytes = 0, mostBytes = 0;
  std::set<uint64_t> ofGraphs;  ///< A graph uses them at each replay, so they are never freed.
  std::vector<uint64_t> freed;  ///< Kept for as long as a kernel is waiting.
};

TensorMemory tensorMemory;

/// As torch_operators.py packs it.
struct TensorOperand {
  enum class Use : uint64_t { selects, reads, writes };

  Use use;
  uint64_t address, width, height, pitch, depth, slicePitch;
};

void warnOfUndefined(engine::Allocations& allocations, std::string_view call, const TensorOperand& operand) {
  const exec::Region* region = allocations.regionAt(operand.address);
  if (region == nullptr || region->written || region->storage == region->address || region->writtenSince->isComplete())
    return;
  cause::UndefinedCopy mistake{.call = std::string(call),
                               .allocation = allocations.describe(*region),
                               .copied = operand.width * operand.height * operand.depth};
  for (uint64_t row = 0; row < operand.height * operand.depth; ++row) {
    const uint64_t start = operand.address - region->address + row / operand.height * operand.slicePitch +
                           row % operand.height * operand.pitch;
    for (const auto [first, count] : region->writtenSince->gapsIn(start, operand.width)) {
      if (mistake.undefined == 0) mistake.firstOffset = first;
      mistake.undefined += count;
    }
  }
  if (mistake.undefined == 0) return;
  if (const UndefinedOrigin* origin = region->writtenSince->originAt(mistake.firstOffset)) mistake.origin = *origin;
  allocations.report(FindingKind::uninitialized, mistake, Severity::warning);
}

}  // namespace

extern "C" {

/// These two are PyTorch's allocator. Each tensor has an allocation of its own, and so exact bounds.
void* warpcountAllocate(size_t bytes, int /*device*/, cudaStream_t stream) {
  uint64_t address = 0;
  Script::serve(Needs::device, [&](Script& script, Runtime& runtime) {
    script.speak(engine::Dialect::pytorch);
    address = runtime.device.allocations().allocate(tensorOrigin, MemoryKind::device, bytes);
    tensorMemory.mostBytes = std::max(tensorMemory.mostBytes, tensorMemory.bytes += bytes);
    if (runtime.device.captures().of(cudart::handleOf(stream)) != nullptr) tensorMemory.ofGraphs.insert(address);
  });
  if (address == 0 && bytes != 0)
    throw std::runtime_error("CUDA out of memory. Tried to allocate " + std::to_string(bytes) + " bytes");
  return reinterpret_cast<void*>(address);
}

void warpcountFree(void* pointer, size_t bytes, int /*device*/, cudaStream_t /*stream*/) {
  cudart::serve(Needs::nothing, [&](Runtime& runtime) {
    if (pointer == nullptr || tensorMemory.ofGraphs.contains(addressOf(pointer))) return;
    tensorMemory.bytes -= bytes;
    tensorMemory.freed.push_back(addressOf(pointer));
    if (runtime.device.hasPendingWork()) return;
    for (const uint64_t address : std::exchange(tensorMemory.freed, {})) runtime.device.discard(tensorOrigin, address);
  });
}

/// The bytes that tensors hold, and the most that they have held.
void warpcountTensorBytes(uint64_t* figures, int resetsPeak) {
  cudart::serve(Needs::nothing, [&](Runtime&) {
    if (resetsPeak != 0) tensorMemory.mostBytes = tensorMemory.bytes;
    figures[0] = tensorMemory.bytes;
    figures[1] = tensorMemory.mostBytes;
  });
}

/// Where the host can reach device memory, once the stream's kernels have ended. 0 if the bytes are in no allocation.
uint64_t warpcountReach(uint64_t address, uint64_t bytes, cudaStream_t stream) {
  uint64_t reached = 0;
  cudart::serve(Needs::device, [&](Runtime& runtime) {
    engine::Device& device = runtime.device;
    if (device.hasPendingWork() && device.captures().of(cudart::handleOf(stream)) == nullptr)
      runtime.waitFor(device.endOf(cudart::handleOf(stream)));
    const exec::Region* region = device.allocations().regionAt(address);
    if (region != nullptr && region->holds(address, bytes)) reached = region->storage + (address - region->address);
  });
  return reached;
}

/// Puts an operator on the stream, for its place in the order, its time, and what it reads and writes.
int warpcountOperate(const char* name, cudaStream_t stream, const TensorOperand* given, size_t count, double flops,
                     int usesTensorCores) {
  return Script::serve(Needs::device, [&](Script& script, Runtime& runtime) {
    static std::set<std::string, std::less<>> names;
    const std::string& call = *names.emplace(name).first;
    const counts::GpuModel& gpu = runtime.device.gpu();
    const double peak = usesTensorCores != 0 && gpu.tensorGflops != 0 ? gpu.tensorGflops : gpu.fp32Gflops;
    const bool checks = runtime.device.options().run.checks;
    const auto compute = [=, &script, &call, all = std::vector(given, given + count)](engine::Operands& operands) {
      double bytes = 0;
      for (const TensorOperand& operand : all) {
        const engine::Rows rows{operand.address, operand.pitch, operand.slicePitch, true};
        const engine::Box box{operand.width, operand.height, operand.depth};
        operand.use == TensorOperand::Use::writes ? operands.write(rows, box) : operands.read(rows, box);
        if (checks && operand.use == TensorOperand::Use::reads) warnOfUndefined(operands.allocations(), call, operand);
        bytes += static_cast<double>(box.width * box.height * box.depth);
      }
      script.spend(bytes, flops, peak);
    };
    runtime.device.submit(cudart::handleOf(stream), engine::command::Routine{call, compute});
  });
}

}  // extern "C"

}  // namespace wc::python
