// Python's handler of Ctrl-C only leaves a note for the interpreter, which does not run until the kernel ends.
#pragma once

namespace wc::python {

/// Between these two, Ctrl-C also sets cudart::guestInterrupts. A notebook sets a new handler for each cell, so ours
/// cannot stay.
void catchInterrupt();
void releaseInterrupt();

}  // namespace wc::python
