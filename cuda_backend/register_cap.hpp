// nvcc's -maxrregcount is an option of ptxas, and leaves no trace in the PTX.
#pragma once

#include <string>
#include <string_view>

namespace wc::cuda {

/// If `options` hold such a cap, writes it into each kernel that has no bounds of its own, so that ptxas and the driver
/// keep to it. Lines keep their numbers.
std::string withRegisterCap(std::string ptx, std::string_view options);

}  // namespace wc::cuda
