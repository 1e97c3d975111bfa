// Run by the build: prints the rows of errorTexts(), as the real runtime library gives them. That needs no GPU.
#include <iomanip>
#include <iostream>
#include <string_view>

// Declared with an int, since most of the numbers that we try are no value of the enumeration.
extern "C" const char* cudaGetErrorName(int status);
extern "C" const char* cudaGetErrorString(int status);

int main() {
  constexpr int unknown = -1, lastStatus = 10000;
  for (int status = unknown; status <= lastStatus; ++status) {
    const std::string_view name = cudaGetErrorName(status);
    if (status != unknown && name == cudaGetErrorName(unknown)) continue;
    std::cout << '{' << status << ", " << std::quoted(name) << ", " << std::quoted(cudaGetErrorString(status))
              << "},\n";
  }
}
