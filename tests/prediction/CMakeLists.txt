warpcount_add_library(prediction_launches FOLDERS launches USES warpcount_engine warpcount_kernels)
target_compile_options(warpcount_prediction_launches PRIVATE -O1)  # Unoptimized, a large buffer takes seconds to free.
target_compile_definitions(warpcount_prediction_launches PRIVATE WARPCOUNT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

if(WARPCOUNT_NVCC)
  file(GLOB sources CONFIGURE_DEPENDS kernels/*.cu)
  foreach(stem classes kinds tensor variants)
    list(APPEND sources ${PROJECT_SOURCE_DIR}/tests/bench/kernels/${stem}.cu)
  endforeach()
  list(APPEND sources ${PROJECT_SOURCE_DIR}/docs/examples/hopper_product.cu)
  set(all_ptx "")
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM stem)
    set(architecture 80)
    if(stem MATCHES "^hopper")
      set(architecture 90a)
    endif()
    add_custom_command(OUTPUT ${stem}.ptx
      COMMAND ${WARPCOUNT_NVCC} -ptx -arch=compute_${architecture} -std=c++17 -lineinfo -o ${stem}.ptx ${source}
      DEPENDS ${source}
      VERBATIM)
    list(APPEND all_ptx ${stem}.ptx)
  endforeach()
  add_custom_target(prediction_ptx DEPENDS ${all_ptx})
  add_dependencies(warpcount_prediction_launches prediction_ptx)
endif()

warpcount_add_recorder(prediction warpcount_prediction_launches)
warpcount_add_tests(prediction FOLDERS . USES warpcount_prediction_launches SLOW)
target_compile_definitions(prediction_tests PRIVATE WARPCOUNT_PREDICTION_DIR="${test_ptx_root}/tests/prediction"
  WARPCOUNT_PREDICTION_COMPILED=$<OR:$<BOOL:${WARPCOUNT_NVCC}>,$<BOOL:${WARPCOUNT_TEST_PTX_FROM}>>)
add_dependencies(prediction_tests warpcount_cli)
