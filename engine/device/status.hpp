// How a call on the device ends.
#pragma once

#include <cstdint>

namespace wc::engine {

/// The numbers are those that CUDA's runtime documents, so a stand-in can pass them on as they are.
enum class Status : uint16_t {
  ok = 0,
  invalidValue = 1,
  outOfMemory = 2,
  invalidPitch = 12,
  invalidHandle = 400,
  illegalState = 401,
  illegalAddress = 700,
  launchOutOfResources = 701,
  launchTimeout = 702,
  assertionFailed = 710,
  alreadyRegistered = 712,
  notRegistered = 713,
  misalignedAddress = 716,
  launchFailed = 719,
  cooperativeLaunchTooLarge = 720,
  captureUnsupported = 900,
  captureInvalidated = 901,
  captureMerge = 902,
  captureUnmatched = 903,
  captureUnjoined = 904,
  captureIsolation = 905,
  captureImplicit = 906,
  capturedEvent = 907,
  captureWrongThread = 908,
};

/// Thrown inside a call to end it with this status.
struct Failure {
  Status status;
};

inline void ensure(bool condition, Status otherwise = Status::invalidValue) {
  if (!condition) throw Failure{otherwise};
}

}  // namespace wc::engine
