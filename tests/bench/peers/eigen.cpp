// Prints the least CPU seconds that Eigen takes for a float32 product of the size given.
#include <algorithm>
#include <cstdio>
#include <ctime>
#include <string>

#include <Eigen/Core>

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const int n = std::stoi(argv[1]);
  const Eigen::MatrixXf a = Eigen::MatrixXf::Constant(n, n, 0.5F), b = Eigen::MatrixXf::Constant(n, n, 2);
  Eigen::MatrixXf c(n, n);
  double best = 1e9;
  for (int run = 0; run < 20; ++run) {
    const std::clock_t start = std::clock();
    c.noalias() = a * b;
    best = std::min(best, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }
  std::printf("%.6f\n", best);
  return c(0, 0) == static_cast<float>(n) ? 0 : 1;
}
