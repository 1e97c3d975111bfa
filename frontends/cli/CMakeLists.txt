file(GLOB cli_sources CONFIGURE_DEPENDS *.cpp exec/*.cpp)
add_executable(warpcount_cli ${cli_sources})
warpcount_configure(warpcount_cli)
target_compile_options(warpcount_cli PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
target_link_libraries(warpcount_cli PRIVATE warpcount_lessons warpcount_report CLI11::CLI11)
set_target_properties(warpcount_cli PROPERTIES OUTPUT_NAME warpcount EXPORT_NAME program
                                               RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_executable(warpcount::program ALIAS warpcount_cli)
# So that whoever has built the program can install.
add_dependencies(warpcount_cli warpcount_api)

# CLI11 takes several times as long to optimize as to compile, and runs for a millisecond.
set_source_files_properties(parser.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O0
                                                  COMPILE_DEFINITIONS WARPCOUNT_VERSION="${PROJECT_VERSION}")

# Where `exec` looks for the runtime stand-in, from the program's own folder: in the build tree, and once installed.
set(runtime_destination ${CMAKE_INSTALL_LIBDIR}/warpcount/runtime)
file(RELATIVE_PATH installed_runtime /${CMAKE_INSTALL_BINDIR} /${runtime_destination})
set(WARPCOUNT_INSTALLED_RUNTIME ${installed_runtime} PARENT_SCOPE)
set(stand_in_definitions WARPCOUNT_BUILT_RUNTIME="runtime" WARPCOUNT_INSTALLED_RUNTIME="${installed_runtime}")
if(WARPCOUNT_SANITIZE)
  # Users' programs are not built with the sanitizers, so they must be given the library that the stand-in needs.
  set(asan libasan.so)
  if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
    set(asan libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so)
  endif()
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${asan} OUTPUT_VARIABLE asan
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
  list(APPEND stand_in_definitions WARPCOUNT_ASAN_LIBRARY="${asan}")
endif()
target_compile_definitions(warpcount_cli PRIVATE ${stand_in_definitions})
if(TARGET warpcount_runtime)
  add_dependencies(warpcount_cli ${WARPCOUNT_STAND_INS})
  if(WARPCOUNT_INSTALL)
    install(TARGETS ${WARPCOUNT_STAND_INS} LIBRARY DESTINATION ${runtime_destination})
  endif()
endif()
