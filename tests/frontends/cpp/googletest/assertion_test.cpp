// A program of its own, since GoogleTest's macros and Catch2's share names.
#include <gtest/gtest-spi.h>
#include <gtest/gtest.h>
#include <warpcount/warpcount.hpp>

TEST(Result, ExplainsItself) {
  const warpcount::Module module(FIXTURES_PTX);
  std::vector<float> x(2, 1), y(2);
  warpcount::Launch launch{"scale", 1, 2, 0, {warpcount::input(x), warpcount::output(y), 2}};
  ASSERT_TRUE(module.emulate(launch));

  launch.block = 3;
  EXPECT_FALSE(module.emulate(launch));
  EXPECT_NONFATAL_FAILURE(EXPECT_TRUE(module.emulate(launch)), "error: out-of-bounds: ");
}
