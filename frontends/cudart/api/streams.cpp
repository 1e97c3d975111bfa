// Streams and events.
#include <algorithm>

#include "frontends/cudart/commands.hpp"

namespace wc::cudart {
namespace {

constexpr int leastPriority = 0, greatestPriority = -5;

cudaError_t serveStreams(Needs needs, const std::function<void(engine::Streams&)>& work) {
  return serve(needs, [&](Runtime& runtime) { work(runtime.device.streams()); });
}

cudaError_t serveCallback(cudaStream_t stream, bool isValid, std::function<void(engine::Status fault)> function) {
  return serve(Needs::device, stream, [&](Runtime& runtime) {
    require(isValid);
    runtime.device.submit(handleOf(stream), engine::command::Callback{std::move(function)});
  });
}

/// That work is not done yet is no error, and so never the last one.
cudaError_t serveQuery(const std::function<engine::VectorClock(engine::Device&)>& point) {
  bool isReached = true;
  const cudaError_t status = serve(Needs::results, [&](Runtime& runtime) {
    isReached = runtime.device.poll(point(runtime.device));
    if (isReached) runtime.learnResults();
  });
  return isReached ? status : cudaErrorNotReady;
}

}  // namespace

void HostFunction::operator()(engine::Status fault) const {
  if (fault == engine::Status::ok) fn(userData);
}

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
  return serveStreams(Needs::device, [&](engine::Streams& streams) {
    require(stream != cudaStreamPerThread, cudaErrorInvalidResourceHandle);
    streams.destroy(handleOf(stream));
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return serve(Needs::results, [&](Runtime& runtime) { runtime.waitFor(runtime.device.endOf(handleOf(stream))); });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return serveQuery([&](engine::Device& device) { return device.endOf(handleOf(stream)); });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return serve(Needs::device, stream, [&](Runtime& runtime) {
    runtime.device.streams()[handleOf(event)];  // A stale handle comes before bad flags.
    require(flags == cudaEventWaitDefault ||
            (flags == cudaEventWaitExternal && runtime.device.captures().of(handleOf(stream)) != nullptr));
    runtime.device.submit(handleOf(stream), engine::command::Wait{handleOf(event), flags != 0});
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

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
  return serve(Needs::device, stream, [&](Runtime&) { output(id) = static_cast<uintptr_t>(handleOf(stream)) + 1; });
}

/// All are hints, so they are only kept.
cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID attribute, const cudaStreamAttrValue* value) {
  return serve(Needs::device, stream, [&](Runtime& runtime) {
    runtime.objects->streamAttributes[{handleOf(stream), attribute}] = output(value);
  });
}

cudaError_t cudaStreamGetAttribute(cudaStream_t stream, cudaStreamAttrID attribute, cudaStreamAttrValue* value) {
  return serve(Needs::device, stream, [&](Runtime& runtime) {
    output(value) = runtime.objects->streamAttributes[{handleOf(stream), attribute}];
  });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  if (least != nullptr) *least = leastPriority;
  if (greatest != nullptr) *greatest = greatestPriority;
  return cudaSuccess;
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  return serveCallback(stream, function != nullptr, HostFunction{{function, data}});
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data, unsigned flags) {
  const auto notCaptured = [&](Runtime& runtime) { runtime.device.captures().forbidWaitFor(handleOf(stream)); };
  if (const cudaError_t status = serve(Needs::device, stream, notCaptured); status != cudaSuccess) return status;
  return serveCallback(stream, callback != nullptr && flags == 0,
                       [=](engine::Status fault) { callback(stream, static_cast<cudaError_t>(fault), data); });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return serve(Needs::device, [&](Runtime& runtime) {
    require((flags & ~(cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess)) == 0 &&
            event != nullptr);
    require((flags & cudaEventInterprocess) == 0 || (flags & cudaEventDisableTiming) != 0);
    *event = reinterpret_cast<cudaEvent_t>(runtime.device.streams().createEvent((flags & cudaEventDisableTiming) == 0));
    if ((flags & cudaEventInterprocess) != 0) runtime.objects->shareableEvents.insert(handleOf(*event));
  });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return cudaEventCreateWithFlags(event, cudaEventDefault); }

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return serve(Needs::device, [&](Runtime& runtime) {
    runtime.device.streams().destroy(handleOf(event));
    runtime.objects->shareableEvents.erase(handleOf(event));
  });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  return serve(Needs::device, stream, [&](Runtime& runtime) {
    require(flags == cudaEventRecordDefault ||
            (flags == cudaEventRecordExternal && runtime.device.captures().of(handleOf(stream)) != nullptr));
    runtime.device.submit(handleOf(stream), engine::command::Record{handleOf(event), flags != 0});
  });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return cudaEventRecordWithFlags(event, stream, cudaEventRecordDefault);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return serve(Needs::results, [&](Runtime& runtime) { runtime.waitFor(runtime.device.recordOf(handleOf(event))); });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return serveQuery([&](engine::Device& device) { return device.recordOf(handleOf(event)); });
}

cudaError_t cudaEventElapsedTime(float* ms, cudaEvent_t start, cudaEvent_t stop) {
  bool areReached = true;
  const cudaError_t status = serve(Needs::device, [&](Runtime& runtime) {
    engine::Device& device = runtime.device;
    areReached = device.poll(device.recordOf(handleOf(start))) && device.poll(device.recordOf(handleOf(stop)));
    if (!areReached) return;
    output(ms) = device.streams().millisecondsBetween(handleOf(start), handleOf(stop));
    runtime.notify(engine::notice::EventsTimed{});
  });
  return areReached ? status : cudaErrorNotReady;
}

}  // extern "C"

}  // namespace wc::cudart
