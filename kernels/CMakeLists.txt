warpcount_add_library(kernels FOLDERS . USES warpcount_launch COLD)
warpcount_embed(warpcount_kernels FUNCTION kernels::kernelFiles BASE ${PROJECT_SOURCE_DIR} GLOB kernels/cuda/* kernels/ptx/*.ptx)
target_link_libraries(warpcount_kernels PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen>)

# Eigen is slow to compile, and slow to run unless optimized.
set_source_files_properties(product_reference.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O2)
