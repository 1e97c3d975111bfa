#include "base/errors.hpp"
#include "cuda_backend/instruments.hpp"

#ifdef WARPCOUNT_HAS_CUPTI

#include <array>
#include <cmath>
#include <memory>
#include <vector>

#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>
#include <fmt/format.h>

#include "cuda_backend/toolkit.hpp"

// CUPTI's structures start with their own size, for which each has a macro.
#define WARPCOUNT_SIZED(name, ...) \
  CUpti_##name##_Params { .structSize = CUpti_##name##_Params_STRUCT_SIZE, __VA_ARGS__ }
// Calls a function under its declared type, and gives back its parameters with the results filled in.
#define WARPCOUNT_CUPTI(function, name, ...) invoke<decltype(function)>(#function, WARPCOUNT_SIZED(name, __VA_ARGS__))

namespace wc::cuda {
namespace {

struct HardwareCounter {
  const char *key, *metric;
};

// The wavefront counters without "sass" in their names also count contention, and differ from run to run.
constexpr std::array<HardwareCounter, 9> hardwareCounters = {{
    {"fma", "smsp__sass_thread_inst_executed_op_ffma_pred_on.sum"},
    {"globalLoadRequests", "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum"},
    {"globalStoreRequests", "l1tex__t_requests_pipe_lsu_mem_global_op_st.sum"},
    {"globalLoadSectors", "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum"},
    {"globalStoreSectors", "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum"},
    {"sharedLoadRequests", "smsp__sass_inst_executed_op_shared_ld.sum"},
    {"sharedStoreRequests", "smsp__sass_inst_executed_op_shared_st.sum"},
    {"sharedLoadWavefronts", "smsp__sass_l1tex_data_pipe_lsu_wavefronts_mem_shared_op_ld.sum"},
    {"sharedStoreWavefronts", "smsp__sass_l1tex_data_pipe_lsu_wavefronts_mem_shared_op_st.sum"},
}};

LibrarySearch cuptiSearch() {
  return {.title = "CUPTI",
          .variable = "WARPCOUNT_LIBCUPTI",
          .fileNames = {fmt::format("libcupti.so.{}", CUDA_VERSION / 1000)},
          .folders = toolkitLibraryFolders(),
          .companions = {"libnvperf_host.so", "libnvperf_target.so"},
          .remedy = "install the CUDA Toolkit or `pip install nvidia-cuda-cupti`, or set WARPCOUNT_LIBCUPTI"};
}

class Cupti {
 public:
  explicit Cupti(const Driver& driver) : context_(driver.context()) {
    for (const HardwareCounter& counter : hardwareCounters) metrics_.push_back(counter.metric);
    // It is never shut down, since the rest of the process may be using it too.
    WARPCOUNT_CUPTI(cuptiProfilerInitialize, Profiler_Initialize, .pPriv = nullptr);
    openHost();
    configure();
  }

  Counters count(const std::function<void()>& runOnce) {
    auto* session =
        WARPCOUNT_CUPTI(cuptiRangeProfilerEnable, RangeProfiler_Enable, .ctx = context_).pRangeProfilerObject;
    std::vector<uint8_t> data;
    const Cleanup disable([&] {
      quietly("cuptiRangeProfilerDisable", WARPCOUNT_SIZED(RangeProfiler_Disable, .pRangeProfilerObject = session));
    });
    data = emptyCounterData(session);
    collect(session, data, runOnce);
    return evaluate(data);
  }

 private:
  template <class Function, class Parameters>
  Parameters invoke(const char* name, Parameters parameters) const {
    const CUptiResult status = reinterpret_cast<Function*>(library_.require(name))(&parameters);
    if (status != CUPTI_SUCCESS) fail(name, status);
    return parameters;
  }

  /// For clean-up, where a failure changes nothing.
  template <class Parameters>
  void quietly(const char* name, Parameters parameters) const {
    if (void* function = library_.find(name)) reinterpret_cast<CUptiResult (*)(Parameters*)>(function)(&parameters);
  }

  [[noreturn]] void fail(const char* name, CUptiResult status) const {
    if (status == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES ||
        status == CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES) {
      throw MissingError(
          "the driver refuses counters to this user; run as root (in a container, with --cap-add SYS_ADMIN), or load "
          "the nvidia module with NVreg_RestrictProfilingToAdminUsers=0");
    }
    const char* text = nullptr;
    auto* statusName = reinterpret_cast<decltype(cuptiGetResultString)*>(library_.find("cuptiGetResultString"));
    const bool named = statusName != nullptr && statusName(status, &text) == CUPTI_SUCCESS;
    throw MissingError(fmt::format(
        "CUPTI failed in {}: {}; counters need a CUPTI that suits the driver, no other profiler at work, and a GPU "
        "that is not partitioned or sandboxed",
        name, named ? text : fmt::format("status {}", static_cast<int>(status))));
  }

  void openHost() {
    const char* chip = WARPCOUNT_CUPTI(cuptiDeviceGetChipName, Device_GetChipName, .deviceIndex = 0).pChipName;
    available_.resize(
        WARPCOUNT_CUPTI(cuptiProfilerGetCounterAvailability, Profiler_GetCounterAvailability, .ctx = context_)
            .counterAvailabilityImageSize);
    WARPCOUNT_CUPTI(cuptiProfilerGetCounterAvailability, Profiler_GetCounterAvailability, .ctx = context_,
                    .counterAvailabilityImageSize = available_.size(), .pCounterAvailabilityImage = available_.data());
    host_ = WARPCOUNT_CUPTI(cuptiProfilerHostInitialize, Profiler_Host_Initialize,
                            .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER, .pChipName = chip,
                            .pCounterAvailabilityImage = available_.data())
                .pHostObject;
    hostOwner_ = Cleanup([this] {
      quietly("cuptiProfilerHostDeinitialize", WARPCOUNT_SIZED(Profiler_Host_Deinitialize, .pHostObject = host_));
    });
  }

  void configure() {
    WARPCOUNT_CUPTI(cuptiProfilerHostConfigAddMetrics, Profiler_Host_ConfigAddMetrics, .pHostObject = host_,
                    .ppMetricNames = metrics_.data(), .numMetrics = metrics_.size());
    const auto size =
        WARPCOUNT_CUPTI(cuptiProfilerHostGetConfigImageSize, Profiler_Host_GetConfigImageSize, .pHostObject = host_);
    config_.resize(size.configImageSize);
    WARPCOUNT_CUPTI(cuptiProfilerHostGetConfigImage, Profiler_Host_GetConfigImage, .pHostObject = host_,
                    .configImageSize = config_.size(), .pConfigImage = config_.data());
  }

  std::vector<uint8_t> emptyCounterData(CUpti_RangeProfiler_Object* session) {
    const auto size = WARPCOUNT_CUPTI(cuptiRangeProfilerGetCounterDataSize, RangeProfiler_GetCounterDataSize,
                                      .pRangeProfilerObject = session, .pMetricNames = metrics_.data(),
                                      .numMetrics = metrics_.size(), .maxNumOfRanges = 1, .maxNumRangeTreeNodes = 1);
    std::vector<uint8_t> data(size.counterDataSize);
    WARPCOUNT_CUPTI(cuptiRangeProfilerCounterDataImageInitialize, RangeProfiler_CounterDataImage_Initialize,
                    .pRangeProfilerObject = session, .counterDataSize = data.size(), .pCounterData = data.data());
    return data;
  }

  void collect(CUpti_RangeProfiler_Object* session, std::vector<uint8_t>& data, const std::function<void()>& runOnce) {
    WARPCOUNT_CUPTI(cuptiRangeProfilerSetConfig, RangeProfiler_SetConfig, .pRangeProfilerObject = session,
                    .configSize = config_.size(), .pConfig = config_.data(), .counterDataImageSize = data.size(),
                    .pCounterDataImage = data.data(), .range = CUPTI_AutoRange, .replayMode = CUPTI_KernelReplay,
                    .maxRangesPerPass = 1, .numNestingLevels = 1, .minNestingLevel = 1, .passIndex = 0,
                    .targetNestingLevel = 1);
    WARPCOUNT_CUPTI(cuptiRangeProfilerStart, RangeProfiler_Start, .pRangeProfilerObject = session);
    try {
      runOnce();
    } catch (const Error&) {
      quietly("cuptiRangeProfilerStop", WARPCOUNT_SIZED(RangeProfiler_Stop, .pRangeProfilerObject = session));
      throw;
    }
    const auto stopped = WARPCOUNT_CUPTI(cuptiRangeProfilerStop, RangeProfiler_Stop, .pRangeProfilerObject = session);
    const auto decoded =
        WARPCOUNT_CUPTI(cuptiRangeProfilerDecodeData, RangeProfiler_DecodeData, .pRangeProfilerObject = session);
    const auto held = WARPCOUNT_CUPTI(cuptiRangeProfilerGetCounterDataInfo, RangeProfiler_GetCounterDataInfo,
                                      .pCounterDataImage = data.data(), .counterDataImageSize = data.size());
    if (stopped.isAllPassSubmitted == 0 || decoded.numOfRangeDropped != 0 || held.numTotalRanges != 1) {
      throw MissingError("CUPTI did not profile the whole launch; stop any other profiler and try again");
    }
  }

  Counters evaluate(const std::vector<uint8_t>& data) {
    std::array<double, hardwareCounters.size()> values{};
    WARPCOUNT_CUPTI(cuptiProfilerHostEvaluateToGpuValues, Profiler_Host_EvaluateToGpuValues, .pHostObject = host_,
                    .pCounterDataImage = data.data(), .counterDataImageSize = data.size(), .rangeIndex = 0,
                    .ppMetricNames = metrics_.data(), .numMetrics = metrics_.size(), .pMetricValues = values.data());
    Counters counters;
    for (size_t index = 0; index < values.size(); ++index) {
      // CUPTI gives NaN for a counter that it could not collect.
      if (std::isfinite(values[index])) counters[hardwareCounters[index].key] = std::llround(values[index]);
    }
    if (counters.empty()) throw MissingError("CUPTI gave no values; stop any other profiler and try again");
    return counters;
  }

  SharedLibrary library_{cuptiSearch()};
  cu::Context context_;
  std::vector<const char*> metrics_;
  std::vector<uint8_t> available_, config_;
  CUpti_Profiler_Host_Object* host_ = nullptr;
  Cleanup hostOwner_;
};

}  // namespace

Profiler openProfiler(const Driver& driver) { return std::bind_front(&Cupti::count, std::make_shared<Cupti>(driver)); }

}  // namespace wc::cuda

#else

wc::cuda::Profiler wc::cuda::openProfiler(const Driver& /*driver*/) {
  throw MissingError("this build of warpcount has no CUPTI; build it again with CUDA Toolkit 12.6 or later installed");
}

#endif
