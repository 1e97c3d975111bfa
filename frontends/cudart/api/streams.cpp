// Streams and events. Work is done as it is asked for, so a stream is always idle and an event always complete.
#include <algorithm>

#include "frontends/cudart/runtime.hpp"

namespace wc::cudart {
namespace {

constexpr int leastPriority = 0, greatestPriority = -5;

cudaError_t serveStreams(Needs needs, const std::function<void(engine::Streams&)>& work) {
  return serve(needs, [&](Runtime& runtime) { work(runtime.device.streams()); });
}

cudaError_t serveCallback(cudaStream_t stream, bool isValid, const std::function<void(cudaError_t fault)>& function) {
  return serve(Needs::device, stream, [&](Runtime& runtime) {
    require(isValid);
    runtime.flushPrinted();
    // The function may wait for another thread's calls. An exception from it ends the program, as on a GPU.
    const auto callUnlocked = [&](engine::Status fault) noexcept {
      runtime.mutex.unlock();
      function(static_cast<cudaError_t>(fault));
      runtime.mutex.lock();
    };
    runtime.device.submit(handleOf(stream), engine::command::Callback{callUnlocked});
  });
}

}  // namespace

extern "C" {

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  return serveStreams(Needs::device, [&](engine::Streams& streams) {
    require(flags <= cudaStreamNonBlocking && stream != nullptr);
    priority = std::clamp(priority, greatestPriority, leastPriority);
    *stream = reinterpret_cast<cudaStream_t>(streams.createStream(flags == cudaStreamDefault, priority));
  });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return cudaStreamCreateWithPriority(stream, flags, leastPriority);
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) { return cudaStreamCreateWithFlags(stream, cudaStreamDefault); }

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return serveStreams(Needs::device, [&](engine::Streams& streams) { streams.destroy(handleOf(stream)); });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return serveStreams(Needs::results,
                      [&](engine::Streams& streams) { streams.hostWaitsFor(streams.append(handleOf(stream))); });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) { return cudaStreamSynchronize(stream); }

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return serve(Needs::device, stream, [&](Runtime& runtime) {
    runtime.device.streams()[handleOf(event)];  // A stale handle comes before bad flags.
    require(flags == cudaEventWaitDefault);
    runtime.device.submit(handleOf(stream), engine::command::Wait{handleOf(event)});
  });
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  return serveStreams(Needs::device, [&](engine::Streams& streams) {
    output(flags) = streams[handleOf(stream)].blocking ? cudaStreamDefault : cudaStreamNonBlocking;
  });
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  return serveStreams(Needs::device,
                      [&](engine::Streams& streams) { output(priority) = streams[handleOf(stream)].priority; });
}

cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* device) {
  return serve(Needs::device, stream, [&](Runtime&) { output(device) = 0; });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return serve(Needs::device, stream, [&](Runtime&) { output(status) = cudaStreamCaptureStatusNone; });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  if (least != nullptr) *least = leastPriority;
  if (greatest != nullptr) *greatest = greatestPriority;
  return cudaSuccess;
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  return serveCallback(stream, function != nullptr, [&](cudaError_t fault) {
    if (fault == cudaSuccess) function(data);
  });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data, unsigned flags) {
  return serveCallback(stream, callback != nullptr && flags == 0,
                       [&](cudaError_t fault) { callback(stream, fault, data); });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return serveStreams(Needs::device, [&](engine::Streams& streams) {
    require((flags & ~(cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess)) == 0 &&
            event != nullptr);
    *event = reinterpret_cast<cudaEvent_t>(streams.createEvent((flags & cudaEventDisableTiming) == 0));
  });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return cudaEventCreateWithFlags(event, cudaEventDefault); }

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return serveStreams(Needs::device, [&](engine::Streams& streams) { streams.destroy(handleOf(event)); });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  return serve(Needs::device, stream, [&](Runtime& runtime) {
    require(flags == cudaEventRecordDefault);
    runtime.device.submit(handleOf(stream), engine::command::Record{handleOf(event)});
  });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return cudaEventRecordWithFlags(event, stream, cudaEventRecordDefault);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return serveStreams(Needs::results,
                      [&](engine::Streams& streams) { streams.hostWaitsFor(streams[handleOf(event)].clock); });
}

cudaError_t cudaEventQuery(cudaEvent_t event) { return cudaEventSynchronize(event); }

cudaError_t cudaEventElapsedTime(float* ms, cudaEvent_t start, cudaEvent_t stop) {
  return serve(Needs::device, [&](Runtime& runtime) {
    output(ms) = runtime.device.streams().millisecondsBetween(handleOf(start), handleOf(stop));
    runtime.notify(engine::notice::EventsTimed{});
  });
}

}  // extern "C"

}  // namespace wc::cudart
