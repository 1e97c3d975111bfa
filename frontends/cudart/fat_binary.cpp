// Finds the PTX in the fat binaries that nvcc puts in a program. NVIDIA documents only the outer wrapper, in
// fatbinary_section.h; the rest is as nvcc 13.0 writes it.
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>
#include <utility>

#include <fatbinary_section.h>
#include <zstd.h>

#include "base/errors.hpp"
#include "frontends/cudart/runtime.hpp"

namespace wc::cudart {
namespace {

struct ContainerHeader {
  static constexpr uint32_t expectedMagic = 0xba55ed50;

  uint32_t magic;
  uint16_t version, headerBytes;
  uint64_t entryBytes;
};

struct EntryHeader {
  static constexpr uint16_t ptxKind = 1;
  static constexpr uint64_t zstdFlag = 0x8000;

  uint16_t kind, version;
  uint32_t headerBytes;
  uint64_t paddedBytes;
  uint32_t compressedBytes, optionsOffset;
  uint16_t minor, major;
  uint32_t architecture, nameOffset, nameBytes;
  uint64_t flags, reserved, plainBytes;
};

struct PtxEntry {
  EntryHeader header;
  std::string_view payload;
};

[[noreturn]] void refuseFatBinary() { throw InputError("the program's device code is in a form that we cannot read"); }

template <class Header>
Header headerAt(std::string_view bytes) {
  Header header;
  if (bytes.size() < sizeof header) refuseFatBinary();
  std::memcpy(&header, bytes.data(), sizeof header);
  return header;
}

/// The emulator has all of compute_80, so the best is the latest up to that, and failing that the earliest.
bool suitsUsBetter(uint32_t architecture, uint32_t other) {
  constexpr uint32_t emulated = 80;
  return architecture <= emulated && other <= emulated ? architecture > other : architecture < other;
}

std::optional<PtxEntry> bestPtxEntry(const void* container) {
  const auto* start = static_cast<const char*>(container);
  const auto outer = headerAt<ContainerHeader>({start, sizeof(ContainerHeader)});
  if (outer.magic != ContainerHeader::expectedMagic) refuseFatBinary();
  std::optional<PtxEntry> best;
  for (std::string_view rest(start + outer.headerBytes, outer.entryBytes); !rest.empty();) {
    const auto header = headerAt<EntryHeader>(rest);
    if (header.headerBytes < sizeof header || header.headerBytes > rest.size()) refuseFatBinary();
    const std::string_view payload = rest.substr(header.headerBytes, header.paddedBytes);
    rest.remove_prefix(header.headerBytes + payload.size());
    if (header.kind != EntryHeader::ptxKind) continue;
    if (!best || suitsUsBetter(header.architecture, best->header.architecture)) best = {header, payload};
  }
  return best;
}

std::string textOfEntry(const PtxEntry& entry) {
  std::string text(entry.payload);
  if (entry.header.compressedBytes != 0) {
    if ((entry.header.flags & EntryHeader::zstdFlag) == 0) {
      throw InputError(
          "the program's PTX is compressed in a way other than zstd; build it without --compress-mode=speed, or with "
          "-no-compress");
    }
    const std::string_view compressed = entry.payload.substr(0, entry.header.compressedBytes);
    text.assign(entry.header.plainBytes, '\0');
    if (ZSTD_isError(ZSTD_decompress(text.data(), text.size(), compressed.data(), compressed.size())) != 0) {
      refuseFatBinary();
    }
  }
  text.erase(text.find_last_not_of('\0') + 1);
  return text;
}

/// nvcc links this library into all relocatable code. It serves launches from the device, which we lack.
bool isDeviceRuntime(std::string_view ptx) { return ptx.find("_cuda_device_runtime_cu_") != std::string_view::npos; }

}  // namespace

std::vector<Ptx> ptxOfFatBinary(const void* wrapper) {
  const auto& wrapped = *static_cast<const __fatBinC_Wrapper_t*>(wrapper);
  if (wrapped.magic != FATBINC_MAGIC) refuseFatBinary();
  std::vector<const void*> containers = {wrapped.data};
  if (wrapped.version == FATBINC_LINK_VERSION) {
    containers.clear();
    const auto* file = static_cast<const void* const*>(wrapped.filename_or_fatbins);
    for (; file != nullptr && *file != nullptr; ++file) containers.push_back(*file);
  }

  const std::string name = std::string(program_invocation_short_name) + " (as PTX)";
  std::vector<Ptx> texts;
  for (const void* container : containers) {
    const std::optional<PtxEntry> entry = bestPtxEntry(container);
    if (!entry) continue;
    if (std::string text = textOfEntry(*entry); !isDeviceRuntime(text)) texts.push_back({name, std::move(text)});
  }
  if (texts.empty()) {
    throw InputError(
        "the program holds machine code but no PTX; build it with -arch=compute_80, or add -gencode "
        "arch=compute_80,code=compute_80");
  }
  return texts;
}

}  // namespace wc::cudart
