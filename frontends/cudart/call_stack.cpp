#include "frontends/cudart/call_stack.hpp"

#include <algorithm>
#include <cerrno>
#include <utility>

#include <dlfcn.h>
#include <execinfo.h>
#include <fmt/format.h>
#include <link.h>

#include "base/files.hpp"
#include "base/process.hpp"
#include "base/split.hpp"
#include "base/text.hpp"
#include "emulator/exec/program/source_lines.hpp"

// The linker marks the ends of this library.
extern "C" __attribute__((visibility("hidden"))) const char __ehdr_start[], _end[];

namespace wc::cudart {
namespace {

const char ourMark = 0;

const link_map* objectAt(const void* address) {
  Dl_info info{};
  void* object = nullptr;
  return dladdr1(address, &info, &object, RTLD_DL_LINKMAP) != 0 ? static_cast<const link_map*>(object) : nullptr;
}

/// Of the system, of the toolkit, or written by nvcc.
bool isForeign(std::string_view file) {
  return exec::isToolkitHeader(file) || file.find("/include/c++/") != std::string_view::npos ||
         file.find("/tmpxft_") != std::string_view::npos;
}

}  // namespace

CallStack CallStack::here() {
  std::array<void*, 64> all{};
  const auto end = all.begin() + backtrace(all.data(), all.size());
  // A sanitizer's wrapper may come before our own frames.
  const auto isOurs = [](void* address) { return address >= __ehdr_start && address < _end; };
  const auto first = std::find_if_not(std::find_if(all.begin(), end, isOurs), end, isOurs);
  CallStack stack;
  std::copy_n(first, std::min<size_t>(end - first, stack.returns_.size()), stack.returns_.begin());
  return stack;
}

CallStack::Entry CallStack::entry() const {
  Entry entry;
  const link_map* library = objectAt(returns_.front());
  if (library == nullptr) return entry;
  entry.isProgram = library->l_name[0] == 0;
  entry.file = entry.isProgram
                   ? program_invocation_short_name
                   : std::string_view(library->l_name).substr(std::string_view(library->l_name).rfind('/') + 1);
  for (void* address : returns_) {
    Dl_info info{};
    if (objectAt(address) == library && dladdr(address, &info) != 0 && info.dli_sname != nullptr)
      entry.function = info.dli_sname;
  }
  return entry;
}

CallStack::Place CallStack::place() const {
  Place found;
  const std::optional<std::string> tool = findProgram("addr2line");
  bool calledStub = false;
  for (void* address : returns_) {
    const link_map* object = objectAt(address);
    if (!tool || object == nullptr) break;
    const std::string path = object->l_name[0] != 0 ? object->l_name : resolvedPath("/proc/self/exe");
    if (path.find("/libc.so") != std::string::npos || object == objectAt(&ourMark)) continue;
    // A return address belongs to the instruction after the call.
    const std::string offset = fmt::format("{:x}", reinterpret_cast<uint64_t>(address) - object->l_addr - 1);
    const std::string said = runProgram({{*tool, "--functions", "--inlines", "--exe=" + path, offset}}).out;
    const std::vector<std::string_view> lines = splitAt(said, '\n');
    for (size_t index = 0; index + 1 < lines.size(); index += 2) {
      const std::string_view where = lines[index + 1].substr(0, lines[index + 1].find(" (discriminator"));
      const std::string_view file = where.substr(0, where.rfind(':'));
      const uint32_t line = wholeNumber<uint32_t>(where.substr(where.rfind(':') + 1)).value_or(0);
      // A launch goes through a function that has the kernel's name and line, and then through nvcc's stubs.
      const bool isStub = lines[index].find("__device_stub") != std::string_view::npos;
      if (std::exchange(calledStub, isStub) || isStub) continue;
      found.throughToolkit |= lines[index].find("6thrust") != std::string_view::npos ||
                              lines[index].find("N3cub") != std::string_view::npos;
      if (line != 0 && isForeign(file)) continue;
      if (line != 0) found.line = {std::string(file), line};
      return found;
    }
  }
  return found;
}

}  // namespace wc::cudart
