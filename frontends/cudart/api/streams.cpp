// Streams and events. Work is done as it is asked for, so a stream is always idle and an event always complete.
#include <algorithm>

#include "frontends/cudart/runtime.hpp"

namespace wc::cudart {
namespace {

constexpr int leastPriority = 0, greatestPriority = -5;

cudaError_t serveStream(Needs needs, cudaStream_t handle, const std::function<void(const Stream&)>& work = {}) {
  return serve(needs, [&](Runtime& runtime) {
    const Stream stream = runtime.context().stream(handle);
    if (work) work(stream);
  });
}

/// Brings the host up to date before a function of the program's runs, which must find the runtime unlocked.
cudaError_t prepareCallback(cudaStream_t stream, bool hasFunction, cudaError_t& fault) {
  return serve(Needs::device, [&](Runtime& runtime) {
    runtime.context().stream(stream);
    require(hasFunction);
    runtime.flushPrinted();
    fault = runtime.context().fault;
  });
}

}  // namespace

extern "C" {

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  return serve(Needs::device, [&](Runtime& runtime) {
    require(flags <= cudaStreamNonBlocking);
    output(stream) = runtime.newHandle<cudaStream_t>();
    runtime.context().streams[*stream] = {flags, std::clamp(priority, greatestPriority, leastPriority)};
  });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return cudaStreamCreateWithPriority(stream, flags, leastPriority);
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) { return cudaStreamCreateWithFlags(stream, cudaStreamDefault); }

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return serve(Needs::device, [&](Runtime& runtime) {
    require(runtime.context().streams.erase(stream) == 1, cudaErrorInvalidResourceHandle);
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) { return serveStream(Needs::results, stream); }

cudaError_t cudaStreamQuery(cudaStream_t stream) { return serveStream(Needs::results, stream); }

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return serve(Needs::device, [&](Runtime& runtime) {
    runtime.context().stream(stream);
    runtime.context().event(event);
    require(flags == cudaEventWaitDefault);
  });
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  return serveStream(Needs::device, stream, [&](const Stream& found) { output(flags) = found.flags; });
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  return serveStream(Needs::device, stream, [&](const Stream& found) { output(priority) = found.priority; });
}

cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* device) {
  return serveStream(Needs::device, stream, [&](const Stream&) { output(device) = 0; });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return serveStream(Needs::device, stream, [&](const Stream&) { output(status) = cudaStreamCaptureStatusNone; });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  if (least != nullptr) *least = leastPriority;
  if (greatest != nullptr) *greatest = greatestPriority;
  return cudaSuccess;
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  cudaError_t fault = cudaSuccess;
  const cudaError_t status = prepareCallback(stream, function != nullptr, fault);
  if (status == cudaSuccess && fault == cudaSuccess) function(data);
  return status;
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data, unsigned flags) {
  cudaError_t fault = cudaSuccess;
  const cudaError_t status = prepareCallback(stream, callback != nullptr && flags == 0, fault);
  if (status == cudaSuccess) callback(stream, fault, data);
  return status;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return serve(Needs::device, [&](Runtime& runtime) {
    require((flags & ~(cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess)) == 0);
    output(event) = runtime.newHandle<cudaEvent_t>();
    runtime.context().events[*event] = {.keepsTime = (flags & cudaEventDisableTiming) == 0};
  });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return cudaEventCreateWithFlags(event, cudaEventDefault); }

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return serve(Needs::device, [&](Runtime& runtime) {
    require(runtime.context().events.erase(event) == 1, cudaErrorInvalidResourceHandle);
  });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  return serve(Needs::device, [&](Runtime& runtime) {
    runtime.context().stream(stream);
    require(flags == cudaEventRecordDefault);
    runtime.context().event(event).recordedAt = std::chrono::steady_clock::now();
  });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return cudaEventRecordWithFlags(event, stream, cudaEventRecordDefault);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return serve(Needs::results, [&](Runtime& runtime) { runtime.context().event(event); });
}

cudaError_t cudaEventQuery(cudaEvent_t event) { return cudaEventSynchronize(event); }

cudaError_t cudaEventElapsedTime(float* ms, cudaEvent_t start, cudaEvent_t stop) {
  return serve(Needs::device, [&](Runtime& runtime) {
    const Event &first = runtime.context().event(start), &last = runtime.context().event(stop);
    require(first.keepsTime && last.keepsTime && first.recordedAt && last.recordedAt, cudaErrorInvalidResourceHandle);
    output(ms) = std::chrono::duration<float, std::milli>(*last.recordedAt - *first.recordedAt).count();
    runtime.parent.send({.kind = engine::Message::Kind::eventsTimed});
  });
}

}  // extern "C"

}  // namespace wc::cudart
