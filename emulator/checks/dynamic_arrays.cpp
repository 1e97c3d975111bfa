#include "emulator/checks/dynamic_arrays.hpp"

#include <algorithm>

#include "emulator/exec/context.hpp"
#include "emulator/exec/program/layout.hpp"

namespace wc::checks {

void DynamicArrays::check(const exec::LaunchView& launch, const exec::Access& access, FindingSet& findings) {
  if (std::find(arrays_.begin(), arrays_.end(), access.variable) == arrays_.end()) arrays_.push_back(access.variable);
  const size_t own = std::find(arrays_.begin(), arrays_.end(), access.variable) - arrays_.begin();
  if (own >= 8) return;
  bytes_.resize(launch.sharedBytes + 4);

  uint32_t readers = 0, firstReader = 0, other = 0;
  access.lanes->forEach([&](uint32_t lane) {
    Byte* first = &bytes_[access.base + access.offsets[lane]];
    if (access.kind != AccessKind::store && first->lastWriter != own && (first->writers >> own & 1) != 0 &&
        readers++ == 0) {
      firstReader = lane;
      other = first->lastWriter;
    }
    if (access.kind == AccessKind::load) return;
    for (Byte& byte : std::span(first, access.bytes))
      byte = {static_cast<uint8_t>(byte.writers | 1U << own), static_cast<uint8_t>(own)};
  });
  if (readers == 0) return;
  const auto nameOf = [&](size_t index) { return exec::sourceNameOf(launch.module->variables[arrays_[index]]); };
  findings.add({FindingKind::sharedAlias,
                Severity::warning,
                cause::AliasedArrays{nameOf(own), nameOf(other)},
                {access.context->siteOf(access.site, firstReader)},
                readers});
}

}  // namespace wc::checks
