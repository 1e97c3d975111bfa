// The handler of SIGSEGV. It lets the host go on where the device was only watching it, and names the cause where the
// host has followed a device pointer. All else is left to the program's own handler.
#pragma once

namespace wc::cudart {

/// Installs it, or puts it back in front of one that the program has installed since.
bool catchHostFaults();

}  // namespace wc::cudart
