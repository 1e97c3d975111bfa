// Keeps control characters away from the terminal. Names, paths and source lines come from other people's files, and an
// escape sequence in one could rewrite the report around it.
#pragma once

#include <string>
#include <string_view>

namespace wc::inline base {

/// Spells out each control character but tab and newline: ESC becomes \u001b, which is also how JSON has it.
std::string printable(std::string_view text);

/// From now on all that goes to `stdout` and `stderr` is made printable. For a program's main().
void filterStandardStreams();

/// Returns the errno of any write to `stdout` that has failed, or 0.
int flushStandardOutput();

/// Passes the filter by, for our own escape sequences and for what a kernel prints. Returns false on failure.
bool writeUnfiltered(int descriptor, std::string_view bytes);

}  // namespace wc::inline base
