warpcount_add_tests(exec FOLDERS . USES nlohmann_json::nlohmann_json)
add_dependencies(exec_tests warpcount_cli)

if(TARGET warpcount_runtime)
  include(programs.cmake)
  add_dependencies(exec_tests exec_test_programs)
  target_compile_definitions(exec_tests PRIVATE EXEC_PROGRAMS="${programs_dir}" EXEC_REAL_RUNTIME="${WARPCOUNT_CUDART}"
                                                EXEC_STAND_IN="$<TARGET_FILE:warpcount_runtime>")
else()
  target_compile_definitions(exec_tests PRIVATE EXEC_PROGRAMS="" EXEC_REAL_RUNTIME="" EXEC_STAND_IN="")
endif()
target_compile_definitions(exec_tests PRIVATE EXEC_CMAKE="${CMAKE_COMMAND}" EXEC_CTEST="${CMAKE_CTEST_COMMAND}"
  EXEC_NVCC="${WARPCOUNT_NVCC}" EXEC_NM="${CMAKE_NM}" EXEC_INSTALLED_RUNTIME="${WARPCOUNT_INSTALLED_RUNTIME}")
if(WARPCOUNT_SANITIZE)
  target_compile_definitions(exec_tests PRIVATE EXEC_SANITIZED)
endif()
