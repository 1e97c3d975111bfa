find_package(Catch2 REQUIRED)
include(Catch)

# Tests are never installed, and the library compiles far faster than its header-only form.
set(WARPCOUNT_SHARED_FMT ON)

add_compile_options(-include ${CMAKE_CURRENT_SOURCE_DIR}/support/layers.hpp)

set(WARPCOUNT_TEST_PTX_FROM "" CACHE PATH "Another build folder, whose compiled test kernels serve where there is no nvcc")
set(test_ptx_root ${PROJECT_BINARY_DIR})
if(WARPCOUNT_TEST_PTX_FROM AND NOT WARPCOUNT_NVCC)
  set(test_ptx_root ${WARPCOUNT_TEST_PTX_FROM})
endif()

warpcount_add_library(test_support FOLDERS support USES warpcount_launch)
target_compile_options(warpcount_test_support PRIVATE -O0)
target_compile_definitions(warpcount_test_support PUBLIC WARPCOUNT_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                         WARPCOUNT_CATCH_MAJOR=${Catch2_VERSION_MAJOR})
target_link_libraries(warpcount_test_support PUBLIC Catch2::Catch2)
set_target_properties(warpcount_test_support PROPERTIES UNITY_BUILD OFF)
set_source_files_properties(support/program.cpp PROPERTIES
  COMPILE_DEFINITIONS WARPCOUNT_PROGRAM="${PROJECT_BINARY_DIR}/warpcount")

# warpcount_add_tests(NAME FOLDERS dir... USES target... [SLOW]) builds those folders as the program NAME_tests. Each of
# its cases is the CTest entry "NAME: case", and runs in the repository's root, from which reports name files.
function(warpcount_add_tests name)
  cmake_parse_arguments(arg "SLOW" "" "FOLDERS;USES" ${ARGN})
  list(TRANSFORM arg_FOLDERS APPEND "/*.cpp")
  file(GLOB sources CONFIGURE_DEPENDS ${arg_FOLDERS})
  add_executable(${name}_tests ${sources})
  warpcount_configure(${name}_tests)
  target_compile_options(${name}_tests PRIVATE -O0)
  target_link_libraries(${name}_tests PRIVATE warpcount_test_support ${arg_USES})
  set_target_properties(${name}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  set(label quick)
  if(arg_SLOW)
    set(label slow)
  endif()
  # A name that CTest passes on wrongly would otherwise run nothing, and pass.
  catch_discover_tests(${name}_tests TEST_PREFIX "${name}: " WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
                       PROPERTIES LABELS ${label} ENVIRONMENT WARPCOUNT_CACHE=${PROJECT_BINARY_DIR}/tests/cache
                                  FAIL_REGULAR_EXPRESSION "No test cases matched|No tests ran")
endfunction()

# Each folder of tests declares its own programs.
file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt */*/CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  if(NOT folder MATCHES "/tests/consumer")
    add_subdirectory(${folder})
  endif()
endforeach()
