warpcount_add_tests(library FOLDERS . USES warpcount::warpcount warpcount_counts warpcount_stand_in Eigen3::Eigen
                                           Threads::Threads)
target_compile_definitions(library_tests PRIVATE LIBRARY_NM="${CMAKE_NM}" LIBRARY_FILE="$<TARGET_FILE:warpcount_api>")
