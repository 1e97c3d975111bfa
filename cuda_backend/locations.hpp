// Where NVIDIA's installers, conda and pip put the toolkit's programs and libraries.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace wc::cuda {

/// WARPCOUNT_CUDA_HOME: the only toolkit to use, if the user named one.
std::optional<std::string> chosenToolkit();

/// Both in order of preference. A folder need not exist.
std::vector<std::string> toolkitProgramFolders();
std::vector<std::string> toolkitLibraryFolders();

/// The absolute path with its links resolved, or the path itself if nothing is there.
std::string resolvedPath(const std::string& path);

}  // namespace wc::cuda
