# Built by `./dev bench`, and otherwise only to keep it compiling.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(warpcount_bench ${sources})
warpcount_configure(warpcount_bench)
target_compile_options(warpcount_bench PRIVATE -O1)
# It copies whole buffers before each run.
set_source_files_properties(workload.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O3)
target_compile_definitions(warpcount_bench PRIVATE WARPCOUNT_BENCH_DIR="${CMAKE_CURRENT_SOURCE_DIR}"
                                                   WARPCOUNT_BENCH_BUILD_DIR="${CMAKE_CURRENT_BINARY_DIR}"
                                                   WARPCOUNT_PROGRAM="${PROJECT_BINARY_DIR}/warpcount")
target_link_libraries(warpcount_bench PRIVATE warpcount_report warpcount_kernels)
set_target_properties(warpcount_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

find_package(OpenCL QUIET)
if(OpenCL_FOUND)
  add_executable(opencl_host peers/host.cpp)
  warpcount_configure(opencl_host)
  target_link_libraries(opencl_host PRIVATE OpenCL::OpenCL)
  add_dependencies(warpcount_bench opencl_host)
endif()

# At its best on this CPU, and so with none of our flags.
add_executable(eigen_product EXCLUDE_FROM_ALL peers/eigen.cpp)
target_compile_features(eigen_product PRIVATE cxx_std_20)
target_compile_options(eigen_product PRIVATE -O3 -march=native -DNDEBUG -w)
target_link_libraries(eigen_product PRIVATE Eigen3::Eigen)

add_custom_target(bench DEPENDS warpcount_bench warpcount_cli eigen_product)
