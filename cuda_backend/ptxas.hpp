// Asks ptxas what a kernel needs of a GPU. That can take far longer than emulating the kernel, so it is asked once, for
// a bounded time, and its answers are kept on disk.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "cuda_backend/kernel_texts.hpp"
#include "cuda_backend/toolkit.hpp"

namespace wc::cuda {

struct PtxasPatience {
  std::optional<double> seconds;  ///< In place of the usual limit.
  const std::atomic<bool>* interrupt = nullptr;
  bool showsProgress = false;
};

struct PtxasReport {
  /// Empty if there is no ptxas, or if it did not build this PTX for that architecture.
  std::optional<KernelResources> resources;
  std::string complaint;   ///< ptxas's words, if the kernel itself is the reason.
  double gaveUpAfter = 0;  ///< Seconds, if time is the reason.
};

/// For the kernels of one module, whose texts must stay as they are. Any thread may ask.
class Ptxas {
 public:
  /// `kernel` is a PTX name, and `architecture` such as 90. The result lasts as long as this.
  const PtxasReport& reportOn(const Ptx& ptx, const std::string& kernel, uint32_t architecture,
                              const PtxasPatience& patience = {});

 private:
  std::mutex mutex_;
  std::map<uint32_t, std::map<std::string, PtxasReport>> reports_;
  std::map<const Ptx*, KernelTexts> cutTexts_;
};

}  // namespace wc::cuda
