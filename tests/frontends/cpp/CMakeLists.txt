warpcount_add_tests(library FOLDERS . USES warpcount::warpcount warpcount_counts warpcount_stand_in Eigen3::Eigen
                                           Threads::Threads)
target_compile_definitions(library_tests PRIVATE LIBRARY_NM="${CMAKE_NM}" LIBRARY_FILE="$<TARGET_FILE:warpcount_api>")

find_package(GTest QUIET)
if(GTest_FOUND)
  add_executable(googletest_tests googletest/assertion_test.cpp)
  warpcount_configure(googletest_tests)
  target_compile_options(googletest_tests PRIVATE -O0)
  target_compile_definitions(googletest_tests PRIVATE FIXTURES_PTX="${CMAKE_CURRENT_SOURCE_DIR}/fixtures.ptx")
  target_link_libraries(googletest_tests PRIVATE warpcount::warpcount GTest::gtest_main)
  add_test(NAME "library: a failed result explains itself in GoogleTest" COMMAND googletest_tests)
endif()
