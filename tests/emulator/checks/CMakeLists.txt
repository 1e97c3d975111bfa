warpcount_add_tests(checks FOLDERS . USES warpcount_report warpcount_kernels warpcount_corpus)
target_compile_definitions(checks_tests PRIVATE WARPCOUNT_TWINS_DIR="${test_ptx_root}/tests/emulator/checks")
add_dependencies(checks_tests warpcount_cli)

if(WARPCOUNT_NVCC)
  set(flags_lineinfo -lineinfo)
  set(flags_debug -G)
  file(GLOB sources CONFIGURE_DEPENDS kernels/*.cu)
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM stem)
    foreach(build lineinfo debug)
      foreach(buggy true false)
        set(ptx ${CMAKE_CURRENT_BINARY_DIR}/${stem}.${build}.${buggy}.ptx)
        add_custom_command(OUTPUT ${ptx}
          COMMAND ${WARPCOUNT_NVCC} -ptx -arch=compute_80 -std=c++17 -w ${flags_${build}} -DBUGGY=${buggy}
                  -o ${ptx} ${source}
          DEPENDS ${source} kernels/twins.cuh
          VERBATIM)
        target_sources(checks_tests PRIVATE ${ptx})
      endforeach()
    endforeach()
  endforeach()
endif()

# It tries every pair of accesses.
set_source_files_properties(brute_force.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O2)
