// NVRTC and nvJitLink. NVIDIA's own do the compiling, but a request for machine code is answered with PTX, which a
// driver takes in its place. So a cache of such answers is still good on a GPU.
#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>
#include <span>

#include <fcntl.h>

#include "base/files.hpp"
#include "base/text.hpp"
#include "frontends/cudart/images.hpp"
#include "frontends/cudart/libraries/real_library.hpp"
#include "frontends/cudart/runtime.hpp"

namespace wc::cudart {
namespace {

const RealLibrary& realNvrtc() {
  static const RealLibrary library(RealLibrary::fileFor("libnvrtc.so."));
  return library;
}

const RealLibrary& realLinker() {
  static const RealLibrary library(RealLibrary::fileFor("libnvJitLink.so."));
  return library;
}

/// For "sm_90", the latest virtual architecture up to that which the emulator knows. One such as 90a is needed as it
/// is.
std::string virtualArchitecture(std::string_view asked) {
  const std::string_view number = asked.substr(asked.find('_') + 1);
  uint32_t most = 0;
  serve(Needs::nothing, [&](Runtime& runtime) {
    const counts::GpuModel& gpu = runtime.device.gpu();
    // A script asks for what the device says it is, and may count on getting that.
    most = guest != nullptr ? std::clamp(gpu.computeCapability, gpu.compileArchitecture(), 90U)
                            : gpu.compileArchitecture();
  });
  return "compute_" + (wholeNumber<uint32_t>(number) > most ? std::to_string(most) : std::string(number));
}

std::vector<std::string> optionsForPtx(std::span<const char* const> given) {
  std::vector<std::string> options(given.begin(), given.end());
  bool hasLines = false;
  for (size_t index = 0; index < options.size(); ++index) {
    const std::string name = options[index].substr(0, options[index].find('='));
    hasLines |= name == "-G" || name == "--device-debug" || name == "-lineinfo" || name == "--generate-line-info";
    if (name != "-arch" && name != "--gpu-architecture") continue;
    if (name != options[index]) {
      options[index] = name + '=' + virtualArchitecture(options[index]);
    } else if (++index < options.size()) {
      options[index] = virtualArchitecture(options[index]);
    }
  }
  if (!hasLines) options.emplace_back("-lineinfo");
  return options;
}

/// The numbers of nvJitLink.h.
enum : int { linked = 0, invalidLinkInput = 3, fatbinInput = 4 };

/// What is PTX already we join ourselves. The real linker gets the rest, and makes PTX of it.
struct Link {
  std::string image;
  bool optimizes = false, hasOtherInputs = false;
};

Link& linkBehind(void* handle) {
  static std::mutex mutex;
  static std::map<void*, Link> links;
  const std::lock_guard lock(mutex);
  return links[handle];
}

}  // namespace

PASS_ON(realNvrtc, nvrtcAddNameExpression)
PASS_ON(realNvrtc, nvrtcDestroyProgram)
PASS_ON(realNvrtc, nvrtcGetErrorString)
PASS_ON(realNvrtc, nvrtcGetLTOIR)
PASS_ON(realNvrtc, nvrtcGetLTOIRSize)
PASS_ON(realNvrtc, nvrtcGetLoweredName)
PASS_ON(realNvrtc, nvrtcGetNumSupportedArchs)
PASS_ON(realNvrtc, nvrtcGetOptiXIR)
PASS_ON(realNvrtc, nvrtcGetOptiXIRSize)
PASS_ON(realNvrtc, nvrtcGetPCHCreateStatus)
PASS_ON(realNvrtc, nvrtcGetPCHHeapSize)
PASS_ON(realNvrtc, nvrtcGetPCHHeapSizeRequired)
PASS_ON(realNvrtc, nvrtcGetPTX)
PASS_ON(realNvrtc, nvrtcGetPTXSize)
PASS_ON(realNvrtc, nvrtcGetProgramLog)
PASS_ON(realNvrtc, nvrtcGetProgramLogSize)
PASS_ON(realNvrtc, nvrtcGetSupportedArchs)
PASS_ON(realNvrtc, nvrtcSetFlowCallback)
PASS_ON(realNvrtc, nvrtcSetPCHHeapSize)
PASS_ON(realNvrtc, nvrtcVersion)
PASS_ON(realLinker, nvJitLinkGetErrorLog)
PASS_ON(realLinker, nvJitLinkGetErrorLogSize)
PASS_ON(realLinker, nvJitLinkGetInfoLog)
PASS_ON(realLinker, nvJitLinkGetInfoLogSize)
PASS_ON(realLinker, nvJitLinkVersion)

extern "C" {

int nvrtcCreateProgram(void* program, const char* source, const char* name, int count, const char* const* headers,
                       const char* const* headerNames) {
  const std::string located = guest != nullptr && source != nullptr ? guest.load()->located(source) : "";
  return realNvrtc().call(__func__, program, located.empty() ? source : located.c_str(), name, count, headers,
                          headerNames);
}

int nvrtcCompileProgram(void* program, int count, const char* const* given) {
  const std::vector<std::string> options =
      optionsForPtx({given, given != nullptr ? static_cast<size_t>(std::max(count, 0)) : 0});
  std::vector<const char*> words(options.size());
  std::ranges::transform(options, words.begin(), [](const std::string& option) { return option.c_str(); });
  return realNvrtc().call(__func__, program, static_cast<int>(words.size()), words.data());
}

int nvrtcGetCUBINSize(void* program, size_t* bytes) { return realNvrtc().call("nvrtcGetPTXSize", program, bytes); }

int nvrtcGetCUBIN(void* program, char* image) { return realNvrtc().call("nvrtcGetPTX", program, image); }

int nvJitLinkCreate(void** handle, uint32_t count, const char** given) {
  std::vector<const char*> options(given, given + count);
  const auto has = [&](std::string_view option) { return std::ranges::count(options, option) != 0; };
  const bool optimizes = has("-lto");
  if (optimizes && !has("-ptx")) options.push_back("-ptx");
  if (!has("-lineinfo") && !has("-g")) options.push_back("-lineinfo");
  const int status = realLinker().call(__func__, handle, static_cast<uint32_t>(options.size()), options.data());
  if (status == linked) linkBehind(*handle) = {.optimizes = optimizes};
  return status;
}

int nvJitLinkAddData(void* handle, int kind, const char* data, size_t bytes, const char* name) {
  Link& link = linkBehind(handle);
  const std::string_view input(data, data != nullptr ? bytes : 0);
  const bool isText = input.substr(0, input.find('\0')).find(".version") != std::string_view::npos;
  if (isText || (kind == fatbinInput && !link.optimizes)) {
    bool hasPtx = false;
    serve(Needs::nothing, [&](Runtime&) { hasPtx = addToImage(link.image, input); });
    if (hasPtx) return linked;
  }
  if (!link.optimizes) {
    onBehalfOf(__func__, [] { return failMissingCall("linking machine code without PTX"); });
    return invalidLinkInput;
  }
  link.hasOtherInputs = true;
  return realLinker().call(__func__, handle, kind, data, bytes, name);
}

int nvJitLinkAddFile(void* handle, int kind, const char* path) {
  std::string input;
  if (path == nullptr || !Descriptor(open(path, O_RDONLY | O_CLOEXEC)).readToEnd(input)) return invalidLinkInput;
  return input.starts_with("!<arch>") && !linkBehind(handle).optimizes
             ? linked
             : nvJitLinkAddData(handle, kind, input.data(), input.size(), path);
}

int nvJitLinkComplete(void* handle) {
  Link& link = linkBehind(handle);
  if (!link.hasOtherInputs) return linked;
  size_t bytes = 0;
  int status = realLinker().call(__func__, handle);
  if (status == linked) status = realLinker().call("nvJitLinkGetLinkedPtxSize", handle, &bytes);
  std::string ptx(bytes, '\0');
  if (status == linked) status = realLinker().call("nvJitLinkGetLinkedPtx", handle, ptx.data());
  if (status == linked) addToImage(link.image, ptx);
  return status;
}

int nvJitLinkGetLinkedCubinSize(void* handle, size_t* bytes) {
  *bytes = linkBehind(handle).image.size() + 1;
  return linked;
}

int nvJitLinkGetLinkedCubin(void* handle, void* image) {
  const std::string& text = linkBehind(handle).image;
  std::memcpy(image, text.c_str(), text.size() + 1);
  return linked;
}

int nvJitLinkGetLinkedPtxSize(void* handle, size_t* bytes) { return nvJitLinkGetLinkedCubinSize(handle, bytes); }

int nvJitLinkGetLinkedPtx(void* handle, char* ptx) { return nvJitLinkGetLinkedCubin(handle, ptx); }

int nvJitLinkDestroy(void** handle) {
  if (handle != nullptr) linkBehind(*handle) = {};
  return realLinker().call(__func__, handle);
}

}  // extern "C"

}  // namespace wc::cudart
