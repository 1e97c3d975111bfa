warpcount_add_tests(kernels FOLDERS . USES warpcount_kernels warpcount_report)
target_compile_definitions(kernels_tests PRIVATE WARPCOUNT_CMAKE="${CMAKE_COMMAND}")
