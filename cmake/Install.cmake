# What `cmake --install` and CPack deliver. No installed file holds a path, so the tree may be moved.
include(CMakePackageConfigHelpers)

set(package_destination ${CMAKE_INSTALL_LIBDIR}/cmake/warpcount)
install(TARGETS warpcount_api EXPORT warpcount INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY frontends/cpp/include/ TYPE INCLUDE)
install(DIRECTORY counts/gpus/models/ DESTINATION ${CMAKE_INSTALL_DATADIR}/warpcount/gpus)
install(DIRECTORY docs TYPE DOC)
install(FILES README.md TYPE DOC OPTIONAL)
if(WARPCOUNT_PROGRAM)
  install(TARGETS warpcount_cli EXPORT warpcount)
endif()

install(EXPORT warpcount NAMESPACE warpcount:: FILE Targets.cmake DESTINATION ${package_destination})
write_basic_package_version_file(package/warpcount-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/warpcount-config.cmake cmake/AddPtx.cmake cmake/CheckTests.cmake
              ${PROJECT_BINARY_DIR}/package/warpcount-config-version.cmake
        DESTINATION ${package_destination})

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

set(CPACK_GENERATOR TGZ)
find_program(WARPCOUNT_SHLIBDEPS dpkg-shlibdeps)
if(WARPCOUNT_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_FILE_NAME warpcount-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_VENDOR warpcount)
set(CPACK_PACKAGE_CONTACT "The warpcount maintainers")
set(CPACK_PACKAGE_DESCRIPTION "Runs a kernel's PTX on the CPU, counts its loads, sectors, bank conflicts and
barriers, and finds its races. Holds the program, the C++ library and its CMake
package. CUDA source needs nvcc; PTX files and the lessons need nothing.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/\\.git(/|$)" "/\\.cache/" "^${PROJECT_SOURCE_DIR}/build[^/]*/")

# The package has no shlibs file, which would offer the runtime stand-in to other packages as libcudart.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
include(CPack)
