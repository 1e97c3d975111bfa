#include "engine/device/device_runtime.hpp"

#include <algorithm>
#include <cstring>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/split.hpp"
#include "emulator/exec/program/layout.hpp"
#include "engine/device/kernel.hpp"

namespace wc::engine {
namespace {

/// The PTX below has these offsets as numbers.
struct LaunchSlot {
  uint64_t function;  ///< 0 for a copy or a fill.
  Dim3 grid, block;
  uint32_t sharedBytes, isLaunched;
  uint64_t stream;
  alignas(64) std::byte parameters[4096];
};

constexpr uint32_t launchSlots = 16384;
static_assert(offsetof(LaunchSlot, isLaunched) == 36 && offsetof(LaunchSlot, parameters) == 64 &&
              sizeof(LaunchSlot) == 4160);
static_assert(launchSlots * sizeof(LaunchSlot) == 68157440);

// The names and parameters are those of the toolkit's cuda_device_runtime_api.h.
constexpr std::string_view runtimeText = R"(
.version 8.0 .target sm_75 .address_size 64
.extern .func (.param .b64 block) malloc(.param .b64 bytes);
.extern .func free(.param .b64 block);
.global .align 64 .b8 warpcount_launch_slots[68157440];
.global .u32 warpcount_launch_count;
.global .b8 warpcount_success_String[9] = {110, 111, 32, 101, 114, 114, 111, 114};
.global .b8 warpcount_success_Name[12] = {99, 117, 100, 97, 83, 117, 99, 99, 101, 115, 115};

.func (.param .b64 buffer) __cudaCDP2GetParameterBufferV2(.param .b64 function, .param .align 4 .b8 grid[12],
                                                         .param .align 4 .b8 block[12], .param .b32 shared) {
  .reg .b32 %r<8>; .reg .b64 %slot, %function; .reg .pred %full;
  atom.global.add.u32 %r0, [warpcount_launch_count], 1;
  mov.u64 %slot, 0;
  setp.ge.u32 %full, %r0, 16384;
  @%full bra done;
  mov.u64 %slot, warpcount_launch_slots;
  mad.wide.u32 %slot, %r0, 4160, %slot;
  ld.param.b64 %function, [function];
  ld.param.b32 %r0, [grid]; ld.param.b32 %r1, [grid+4]; ld.param.b32 %r2, [grid+8];
  ld.param.b32 %r3, [block]; ld.param.b32 %r4, [block+4]; ld.param.b32 %r5, [block+8];
  ld.param.b32 %r6, [shared];
  mov.b32 %r7, 0;
  st.global.b64 [%slot], %function;
  st.global.v2.b32 [%slot+8], {%r0, %r1};
  st.global.v4.b32 [%slot+16], {%r2, %r3, %r4, %r5};
  st.global.v2.b32 [%slot+32], {%r6, %r7};
  add.u64 %slot, %slot, 64;
done:
  st.param.b64 [buffer], %slot;
  ret;
}
.func (.param .b32 status) __cudaCDP2Malloc(.param .b64 pointer, .param .b64 bytes) {
  .reg .b64 %pointer, %bytes, %block; .reg .b32 %status; .reg .pred %failed;
  .param .b64 asked; .param .b64 given;
  ld.param.b64 %pointer, [pointer];
  ld.param.b64 %bytes, [bytes];
  st.param.b64 [asked], %bytes;
  call (given), malloc, (asked);
  ld.param.b64 %block, [given];
  st.b64 [%pointer], %block;
  setp.eq.u64 %failed, %block, 0;
  selp.b32 %status, 2, 0, %failed;
  st.param.b32 [status], %status;
  ret;
}
.func (.param .b32 status) __cudaCDP2Free(.param .b64 pointer) {
  .reg .b64 %pointer; .param .b64 block;
  ld.param.b64 %pointer, [pointer];
  st.param.b64 [block], %pointer;
  call free, (block);
  st.param.b32 [status], 0;
  ret;
}
.func cudaGraphSetConditional(.param .b64 handle, .param .b32 value) {
  .reg .b64 %handle; .reg .b32 %value;
  ld.param.b64 %handle, [handle];
  ld.param.b32 %value, [value];
  st.relaxed.gpu.global.b32 [%handle], %value;
  ret;
}
)";

/// A call that succeeds. Its parameters have 64 bits, or 32 after a dot, and the body finds each in a register.
std::string deviceCall(std::string_view name, std::string_view parameters, std::string_view body = "") {
  std::string declared, loads;
  for (const std::string_view word : splitAt(parameters, ' ')) {
    if (word.empty()) continue;
    const std::string_view parameter = word.substr(word.starts_with('.') ? 1 : 0);
    const int bits = word.starts_with('.') ? 32 : 64;
    declared += fmt::format("{}.param .b{} {}", declared.empty() ? "" : ", ", bits, parameter);
    loads += fmt::format(".reg .b64 %{0}; ld.param.u{1} %{0}, [{0}]; ", parameter, bits);
  }
  return fmt::format(".func (.param .b32 status) __cudaCDP2{}({}) {{ {}{} st.param.b32 [status], 0; ret; }}\n", name,
                     declared, loads, body);
}

struct QueuedTransfer {
  uint64_t isFill, to, pitch, fromOrValue, fromPitch, width, height;
};

/// The body of a call that puts a QueuedTransfer with these members in a slot.
std::string queueing(std::string_view members) {
  std::string body = R"(
  .reg .b32 %index; .reg .b64 %slot; .reg .pred %full;
  atom.global.add.u32 %index, [warpcount_launch_count], 1;
  setp.ge.u32 %full, %index, 16384;
  @%full bra done;
  mov.u64 %slot, warpcount_launch_slots;
  mad.wide.u32 %slot, %index, 4160, %slot;
  st.global.b64 [%slot], 0; st.global.b32 [%slot+36], 1; st.global.b64 [%slot+40], %stream;
)";
  size_t offset = offsetof(LaunchSlot, parameters);
  for (const std::string_view member : splitAt(members, ',')) {
    body += fmt::format("st.global.b64 [%slot+{}], {}; ", offset, member);
    offset += sizeof(uint64_t);
  }
  return body + "done:";
}

Command transferIn(const LaunchSlot& slot) {
  QueuedTransfer queued{};
  std::memcpy(&queued, slot.parameters, sizeof queued);
  const Rows to{queued.to, queued.pitch, 0, true};
  const Box box{queued.width, queued.height};
  if (queued.isFill != 0)
    return command::Fill{"a kernel's cudaMemsetAsync", to, box, static_cast<uint8_t>(queued.fromOrValue)};
  return command::Copy{"a kernel's cudaMemcpyAsync", to, {queued.fromOrValue, queued.fromPitch, 0, true}, box};
}

std::vector<Scalar> argumentsIn(const LaunchSlot& slot, const ptx::Function& kernel) {
  std::vector<Scalar> arguments;
  uint64_t offset = 0;
  for (const uint32_t parameter : kernel.parameters) {
    const ptx::Variable& variable = kernel.variables[parameter];
    const std::byte* start = slot.parameters + (offset = exec::alignUp(offset, variable.alignment));
    if ((offset += variable.bytes) > sizeof slot.parameters)
      throw InputError("a kernel that is launched from the device may have at most 4,096 bytes of parameters");
    arguments.push_back({{start, start + variable.bytes}});
  }
  return arguments;
}

}  // namespace

bool callsDeviceRuntime(const Ptx& ptx) {
  return ptx.text.find("__cudaCDP2") != std::string::npos ||
         ptx.text.find("cudaGraphSetConditional") != std::string::npos;
}

Ptx deviceRuntime() {
  std::string text(runtimeText);
  // Children run one after another, so streams and events have nothing to do.
  for (const char* name : {"StreamCreateWithFlags", "EventCreateWithFlags"})
    text += deviceCall(name, "result .flags", "st.b64 [%result], 16;");
  for (const char* name : {"StreamDestroy", "EventDestroy"}) text += deviceCall(name, "handle");
  for (const char* name : {"GetLastError", "PeekAtLastError"}) text += deviceCall(name, "");
  text += deviceCall("GetDevice", "result", "st.b32 [%result], 0;") +
          deviceCall("GetDeviceCount", "result", "st.b32 [%result], 1;");
  for (const std::string suffix : {"", "_ptsz"}) {
    text += deviceCall("LaunchDeviceV2" + suffix, "buffer stream",
                       "st.global.b32 [%buffer+-28], 1; st.global.b64 [%buffer+-24], %stream;");
    text += deviceCall("EventRecord" + suffix, "event stream");
    text += deviceCall("EventRecordWithFlags" + suffix, "event stream .flags");
    text += deviceCall("StreamWaitEvent" + suffix, "stream event .flags");
    text +=
        deviceCall("MemcpyAsync" + suffix, "to from width .kind stream", queueing("0, %to, 0, %from, 0, %width, 1"));
    text += deviceCall("Memcpy2DAsync" + suffix, "to pitch from fromPitch width height .kind stream",
                       queueing("0, %to, %pitch, %from, %fromPitch, %width, %height"));
    text += deviceCall("MemsetAsync" + suffix, "to .value width stream", queueing("1, %to, 0, %value, 0, %width, 1"));
  }
  for (const std::string_view name : {"String", "Name"}) {
    text += fmt::format(
        ".func (.param .b64 text) __cudaCDP2GetError{0}(.param .b32 status) {{ .reg .b64 %text; "
        "mov.u64 %text, warpcount_success_{0}; st.param.b64 [text], %text; ret; }}\n",
        name);
  }
  return {"the device runtime", std::move(text)};
}

std::vector<ChildWork> takeChildWork(Module& module) {
  const exec::LoadedModule& loaded = module.loaded();
  const uint32_t count =
      std::exchange(*reinterpret_cast<uint32_t*>(loaded.symbol("warpcount_launch_count")->storage), 0);
  if (count > launchSlots)
    throw InputError(fmt::format("a kernel launches {} others, and the emulator has room for {}", count, launchSlots));
  const std::span slots(reinterpret_cast<const LaunchSlot*>(loaded.symbol("warpcount_launch_slots")->storage), count);
  const std::vector<ptx::Function>& functions = loaded.syntax().functions;
  constexpr uint64_t tailStream = 3;
  std::vector<ChildWork> children;
  for (const bool tails : {false, true}) {
    for (const LaunchSlot& slot : slots) {
      if (slot.isLaunched == 0 || (slot.stream == tailStream) != tails) continue;
      if (slot.function == 0) {
        children.emplace_back(transferIn(slot));
        continue;
      }
      const uint64_t index = slot.function / exec::addressOfFunction(0) - 1;
      if (index >= functions.size()) throw InputError("a kernel launches something that is no kernel of its module");
      children.emplace_back(ChildLaunch{
          functions[index].name, {slot.grid, slot.block, slot.sharedBytes}, argumentsIn(slot, functions[index])});
    }
  }
  return children;
}

}  // namespace wc::engine
