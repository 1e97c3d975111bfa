#include "emulator/checks/statement.hpp"

namespace wc::checks {

void Statement::append(const PhaseLog& log, bool withOutlooks) {
  for (const LoggedAccess& entry : log.entries().subspan(log.judged())) {
    const size_t firstPlace = places.size();
    entry.shape->forEachPiece(entry.base, [&](uint64_t page, Piece piece) {
      const uint32_t digest = entry.accessor.isStore() ? digestOf(log.valuesOf(entry, piece), entry.accessor) : 0;
      places.push_back({page * checkedPageBytes, piece, digest});
    });
    items.push_back({entry.accessor, entry.allocation, entry.time, static_cast<uint32_t>(places.size() - firstPlace),
                     entry.usesOldValue, entry.observes, withOutlooks ? entry.outlook : nullptr});
  }
}

void Statement::clear() {
  items.clear();
  places.clear();
}

}  // namespace wc::checks
