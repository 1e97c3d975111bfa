#include "engine/device/capture.hpp"

#include <algorithm>
#include <utility>

namespace wc::engine {
namespace {

[[noreturn]] void breakCapture(Capture& capture, Status status) {
  capture.isBroken = true;
  throw Failure{status};
}

}  // namespace

void Captures::begin(StreamHandle stream, CaptureMode mode, std::shared_ptr<Graph> graph,
                     std::vector<NodeHandle> after) {
  ensure(stream != StreamHandle::legacyDefault, Status::captureUnsupported);
  ensure(of(stream) == nullptr, Status::illegalState);
  open_.push_back({++lastId_, std::move(graph), stream, mode, std::this_thread::get_id()});
  open_.back().tails[stream] = std::move(after);
}

std::shared_ptr<Graph> Captures::end(StreamHandle stream) {
  Capture* open = of(stream);
  ensure(open != nullptr, Status::illegalState);
  if (open->origin != stream) breakCapture(*open, Status::captureUnmatched);
  Capture capture = std::move(*open);
  open_.remove_if([&](const Capture& each) { return &each == open; });
  std::erase_if(events_, [&](const auto& event) { return event.second.capture == capture.id; });
  ensure(capture.mode == CaptureMode::relaxed || capture.thread == std::this_thread::get_id(),
         Status::captureWrongThread);
  ensure(!capture.isBroken, Status::captureInvalidated);
  for (const auto& [other, tail] : capture.tails)
    ensure(capture.graph->leadTo(tail, capture.tails[stream]), Status::captureUnjoined);
  return capture.graph;
}

Capture* Captures::of(StreamHandle stream) {
  const auto found = std::ranges::find_if(open_, [&](const Capture& each) { return each.tails.contains(stream); });
  return found != open_.end() ? &*found : nullptr;
}

Capture* Captures::captureOf(EventHandle event) {
  const auto found = events_.find(event);
  return found != events_.end() ? &*std::ranges::find(open_, found->second.capture, &Capture::id) : nullptr;
}

Capture* Captures::holdingUpDefaultStream() {
  for (Capture& capture : open_) {
    for (const auto& [member, tail] : capture.tails) {
      if (streams_.contains(member) && streams_[member].blocking) return &capture;
    }
  }
  return nullptr;
}

bool Captures::take(StreamHandle stream, const Command& command) {
  if (open_.empty()) return false;
  const auto* wait = std::get_if<command::Wait>(&command);
  const auto* record = std::get_if<command::Record>(&command);
  forbidImplicitWait(stream);
  if (Capture* source = wait != nullptr && !wait->isExternal ? captureOf(wait->event) : nullptr) {
    join(stream, *source, events_[wait->event].nodes);
    return true;
  }
  Capture* capture = of(stream);
  if (capture == nullptr) {
    if (record != nullptr) events_.erase(record->event);
    return false;
  }
  ensure(!capture->isBroken, Status::captureInvalidated);
  std::vector<NodeHandle>& tail = capture->tails[stream];
  if (record != nullptr && !record->isExternal) {
    events_[record->event] = {capture->id, tail};
  } else if (wait != nullptr && !wait->isExternal) {
    if (streams_[wait->event].wasRecorded) breakCapture(*capture, Status::captureIsolation);
  } else {
    tail = {capture->graph->add({.command = command, .after = tail})};
  }
  return true;
}

void Captures::join(StreamHandle stream, Capture& capture, const std::vector<NodeHandle>& nodes) {
  ensure(!capture.isBroken, Status::captureInvalidated);
  if (stream == StreamHandle::legacyDefault) breakCapture(capture, Status::captureImplicit);
  if (Capture* own = of(stream); own != nullptr && own != &capture) {
    own->isBroken = true;
    breakCapture(capture, Status::captureMerge);
  }
  std::vector<NodeHandle>& tail = capture.tails[stream];
  for (const NodeHandle node : nodes) {
    if (std::ranges::count(tail, node) == 0) tail.push_back(node);
  }
}

void Captures::forbidImplicitWait(StreamHandle stream) {
  if (stream != StreamHandle::legacyDefault) return;
  if (Capture* capture = holdingUpDefaultStream()) breakCapture(*capture, Status::captureImplicit);
}

void Captures::forbidWaitFor(StreamHandle stream) {
  forbidImplicitWait(stream);
  if (Capture* capture = of(stream)) breakCapture(*capture, Status::captureUnsupported);
}

void Captures::forbidWaitFor(EventHandle event) {
  if (Capture* capture = captureOf(event)) breakCapture(*capture, Status::capturedEvent);
}

void Captures::forbidWaitForAll() {
  for (Capture& capture : open_) capture.isBroken = true;
  ensure(open_.empty(), Status::captureUnsupported);
}

void Captures::forbidUnsafeCall(CaptureMode mode) {
  for (Capture& capture : open_) {
    const bool isOwn = capture.thread == std::this_thread::get_id();
    if (isOwn ? mode != CaptureMode::relaxed && capture.mode != CaptureMode::relaxed
              : mode == CaptureMode::global && capture.mode == CaptureMode::global) {
      breakCapture(capture, Status::captureUnsupported);
    }
  }
}

}  // namespace wc::engine
