#include <algorithm>
#include <cstring>

#include <elf.h>

#include "frontends/cli/exec/program.hpp"

namespace wc::cli {
namespace {

std::string_view elfPart(std::string_view bytes, uint64_t offset, uint64_t size = UINT64_MAX) {
  return bytes.substr(std::min<uint64_t>(offset, bytes.size()), size);
}

template <class Entry>
std::vector<Entry> elfTable(std::string_view bytes) {
  std::vector<Entry> entries(bytes.size() / sizeof(Entry));
  if (!entries.empty()) std::memcpy(entries.data(), bytes.data(), entries.size() * sizeof(Entry));
  return entries;
}

}  // namespace

std::optional<ElfOutline> ElfOutline::of(std::string_view file) {
  if (file.size() < sizeof(Elf64_Ehdr) || !file.starts_with(ELFMAG) || file[EI_CLASS] != ELFCLASS64)
    return std::nullopt;
  const Elf64_Ehdr header = elfTable<Elf64_Ehdr>(file.substr(0, sizeof(Elf64_Ehdr))).front();
  const auto sections = elfTable<Elf64_Shdr>(elfPart(file, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr)));
  const auto contents = [&](const Elf64_Shdr& section) { return elfPart(file, section.sh_offset, section.sh_size); };
  const auto nameIn = [&](size_t table, uint64_t offset) {
    const std::string_view rest = table < sections.size() ? elfPart(contents(sections[table]), offset) : "";
    return rest.substr(0, rest.find('\0'));
  };

  ElfOutline outline;
  for (const Elf64_Shdr& section : sections) {
    // Not .nv_fatbin: nvcc links an empty one into programs that use only the driver.
    outline.hasDeviceCode |= nameIn(header.e_shstrndx, section.sh_name) == ".nvFatBinSegment";
    if (section.sh_type != SHT_DYNAMIC) continue;
    for (const Elf64_Dyn& entry : elfTable<Elf64_Dyn>(contents(section))) {
      if (entry.d_tag == DT_NEEDED) outline.neededLibraries.emplace_back(nameIn(section.sh_link, entry.d_un.d_val));
      outline.hasRpath |= entry.d_tag == DT_RPATH;
    }
  }
  return outline;
}

}  // namespace wc::cli
