warpcount_add_library(corpus FOLDERS cases USES warpcount_ptx)
target_compile_options(warpcount_corpus PRIVATE -O0)
target_compile_definitions(warpcount_corpus PRIVATE WARPCOUNT_CORPUS_DIR="${test_ptx_root}/tests/corpus"
  WARPCOUNT_CORPUS_COMPILED=$<OR:$<BOOL:${WARPCOUNT_NVCC}>,$<BOOL:${WARPCOUNT_TEST_PTX_FROM}>>)

if(WARPCOUNT_NVCC)
  set(flags_plain "")
  set(flags_lineinfo -lineinfo)
  set(flags_debug -G)
  set(all_ptx "")
  file(GLOB sources CONFIGURE_DEPENDS kernels/*.cu)
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM stem)
    foreach(build plain lineinfo debug)
      set(ptx ${CMAKE_CURRENT_BINARY_DIR}/${stem}.${build}.ptx)
      add_custom_command(OUTPUT ${ptx}
        COMMAND ${WARPCOUNT_NVCC} -ptx -arch=compute_80 -std=c++17 ${flags_${build}} -o ${ptx} ${source}
        DEPENDS ${source}
        VERBATIM)
      list(APPEND all_ptx ${ptx})
    endforeach()
  endforeach()
  add_custom_target(corpus_ptx DEPENDS ${all_ptx})
  add_dependencies(warpcount_corpus corpus_ptx)
endif()

warpcount_add_recorder(corpus warpcount_corpus)
warpcount_add_tests(corpus FOLDERS . USES warpcount_corpus warpcount_answers warpcount_report)
