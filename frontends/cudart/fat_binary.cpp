// Finds the PTX in the fat binaries that nvcc puts in a program. NVIDIA documents only the outer wrapper, in
// fatbinary_section.h; the rest is as nvcc 12 and 13 write it.
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>
#include <utility>

#include <dlfcn.h>
#include <elf.h>
#include <fatbinary_section.h>
#include <zstd.h>

#include "base/errors.hpp"
#include "cuda_backend/register_cap.hpp"
#include "frontends/cudart/images.hpp"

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
  static constexpr uint64_t lz4Flag = 0x2000, zstdFlag = 0x8000, specificFlag = 0x100000;

  uint16_t kind, version;
  uint32_t headerBytes;
  uint64_t paddedBytes;
  uint32_t compressedBytes, optionsOffset;
  uint16_t minor, major;
  uint32_t architecture, nameOffset, nameBytes;
  uint64_t flags, reserved, plainBytes;
};

constexpr std::string_view nextFileMark = "\n// warpcount links the next file to this one.\n";

struct PtxEntry {
  EntryHeader header;
  std::string_view options, payload;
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
/// Of sm_90 and sm_90a, a GPU takes the one that is for it alone.
bool suitsUsBetter(const EntryHeader& entry, const EntryHeader& best) {
  constexpr uint32_t emulated = 80;
  const uint32_t architecture = entry.architecture, other = best.architecture;
  if (architecture == other) return (entry.flags & ~best.flags & EntryHeader::specificFlag) != 0;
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
    const std::string_view options = rest.substr(sizeof header, header.headerBytes - sizeof header);
    rest.remove_prefix(header.headerBytes + payload.size());
    if (header.kind != EntryHeader::ptxKind) continue;
    if (!best || suitsUsBetter(header, best->header)) best = {header, options, payload};
  }
  return best;
}

/// CUDA 12 compresses in this way, and so does --compress-mode=speed. Few programs need it, so it is not linked.
bool expandLz4(std::string_view compressed, std::string& text) {
  using Expand = int (*)(const char*, char*, int, int);
  static void* const library = dlopen("liblz4.so.1", RTLD_NOW);
  if (library == nullptr)
    throw InputError("the program's PTX is compressed with LZ4; install liblz4, or build it with -no-compress");
  const auto expand = reinterpret_cast<Expand>(dlsym(library, "LZ4_decompress_safe"));
  return expand(compressed.data(), text.data(), static_cast<int>(compressed.size()), static_cast<int>(text.size())) >=
         0;
}

std::string textOfEntry(const PtxEntry& entry) {
  std::string text(entry.payload);
  if (entry.header.compressedBytes != 0) {
    const std::string_view compressed = entry.payload.substr(0, entry.header.compressedBytes);
    text.assign(entry.header.plainBytes, '\0');
    const bool isExpanded =
        (entry.header.flags & EntryHeader::zstdFlag) != 0
            ? ZSTD_isError(ZSTD_decompress(text.data(), text.size(), compressed.data(), compressed.size())) == 0
            : (entry.header.flags & EntryHeader::lz4Flag) != 0 && expandLz4(compressed, text);
    if (!isExpanded) refuseFatBinary();
  }
  text.erase(text.find_last_not_of('\0') + 1);
  return cuda::withRegisterCap(std::move(text), entry.options);
}

/// nvcc links this library into all relocatable code. The engine has its own in its place.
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
        "the program holds machine code but no PTX; build it with -arch=compute_80, or under `warpcount compile`");
  }
  return texts;
}

std::vector<Ptx> ptxOfImage(const void* image) {
  const std::string_view text(static_cast<const char*>(image));
  if (text.starts_with(ELFMAG)) return {};
  const std::string name = "a module that was loaded (as PTX)";
  const auto startsWithWord = [&](uint32_t magic) {
    return text.starts_with({reinterpret_cast<const char*>(&magic), sizeof magic});
  };
  if (startsWithWord(FATBINC_MAGIC)) return ptxOfFatBinary(image);
  if (startsWithWord(ContainerHeader::expectedMagic)) {
    const std::optional<PtxEntry> entry = bestPtxEntry(image);
    return entry ? std::vector<Ptx>{{name, textOfEntry(*entry)}} : std::vector<Ptx>();
  }
  std::vector<Ptx> texts;
  for (size_t start = 0; start < text.size();) {
    const size_t end = std::min(text.find(nextFileMark, start), text.size());
    texts.push_back({name, std::string(text.substr(start, end - start))});
    start = end + nextFileMark.size();
  }
  return texts;
}

bool addToImage(std::string& linked, std::string_view input) {
  const std::vector<Ptx> texts = ptxOfImage(std::string(input).c_str());
  for (const Ptx& ptx : texts) linked.append(linked.empty() ? "" : nextFileMark).append(ptx.text);
  return !texts.empty();
}

}  // namespace wc::cudart
