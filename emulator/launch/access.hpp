// The words for an access to memory, which instructions, events and findings share.
#pragma once

#include <cstdint>

namespace wc::inline launch {

/// PTX's state spaces.
enum class Space : uint8_t { generic, global, shared, local, constant, param, reg };

enum class AccessKind : uint8_t { load, store, atomic };

}  // namespace wc::inline launch
