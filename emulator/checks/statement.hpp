// What one workgroup did to global memory, in the form in which it goes from its worker to the ledger.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "emulator/checks/phase_log.hpp"

namespace wc::checks {

struct Statement {
  /// The part of an item in one page.
  struct Place {
    uint64_t pageAddress = 0;
    Piece piece;
    uint32_t digest = 0;  ///< Of a store.
  };
  /// One access. Its places follow those of the item before.
  struct Item {
    Accessor accessor;
    const Allocation* allocation = nullptr;
    uint32_t time = 0;
    uint32_t placeCount = 0;
    bool usesOldValue = false, observes = false;
    std::shared_ptr<const Outlook> outlook;  ///< Only where workgroups can order each other's accesses.
  };

  /// Adds the entries that have not been judged before.
  void append(const PhaseLog& log, bool withOutlooks);
  void clear();
  size_t memoryBytes() const { return sizeof(Statement) + items.size() * sizeof(Item) + places.size() * sizeof(Place); }

  uint64_t workgroup = 0;
  bool isLast = false;  ///< A workgroup makes several if it runs long or takes turns with others.
  std::vector<Item> items;
  std::vector<Place> places;
};

}  // namespace wc::checks
