# A project that knows nothing of warpcount, unless CHECKED_BY names the folder of its CMake files.
cmake_minimum_required(VERSION 3.22)
project(suite LANGUAGES CUDA)
enable_testing()

add_executable(suite suite.cu)
if(CHECKED_BY)
  add_executable(warpcount::program IMPORTED)
  set_target_properties(warpcount::program PROPERTIES IMPORTED_LOCATION ${PROGRAM})
  include(${CHECKED_BY}/CheckTests.cmake)
  warpcount_check_tests(suite OPTIONS --strict)
endif()
add_test(NAME safe COMMAND suite)
add_test(NAME racy COMMAND suite racy)
