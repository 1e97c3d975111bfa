if(NOT TARGET warpcount_runtime)
  return()
endif()

# What the package calls through ctypes is part of the stand-ins' library, and so shares their device.
file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
add_library(warpcount_python_native OBJECT ${sources})
warpcount_configure(warpcount_python_native)
set_target_properties(warpcount_python_native PROPERTIES CXX_VISIBILITY_PRESET default)
target_compile_options(warpcount_python_native PRIVATE $<$<NOT:$<CONFIG:Debug>>:-Og>)
target_include_directories(warpcount_python_native SYSTEM PRIVATE ${WARPCOUNT_CUDA_INCLUDE})
target_link_libraries(warpcount_python_native PRIVATE warpcount_report)
target_link_libraries(warpcount_runtime PRIVATE warpcount_python_native warpcount_report)

file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} warpcount/*.py
     warpcount/*.ptx warpcount/py.typed)
set(copies "")
foreach(file IN LISTS files)
  set(copy ${PROJECT_BINARY_DIR}/runtime/python/${file})
  add_custom_command(OUTPUT ${copy} COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${copy}
                     DEPENDS ${file} COMMENT "" VERBATIM)
  list(APPEND copies ${copy})
endforeach()
add_custom_target(warpcount_python DEPENDS ${copies})
add_dependencies(warpcount_cli warpcount_python)

# A wheel has the package around the installed tree.
if(WARPCOUNT_INSTALL AND NOT SKBUILD)
  install(DIRECTORY warpcount DESTINATION ${CMAKE_INSTALL_LIBDIR}/warpcount/runtime/python PATTERN __pycache__ EXCLUDE)
endif()
