# libwarpcount: the public header's code, with everything that it uses linked in and hidden.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(warpcount_api SHARED ${sources})
add_library(warpcount::warpcount ALIAS warpcount_api)
warpcount_configure(warpcount_api)
target_compile_options(warpcount_api PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
target_compile_features(warpcount_api INTERFACE cxx_std_20)
target_include_directories(warpcount_api PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/frontends/cpp/include>)
target_link_libraries(warpcount_api PRIVATE warpcount_report)
target_link_options(warpcount_api PRIVATE -Xlinker --version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# A minor version may add a member to a structure, so it has a library of its own.
set_target_properties(warpcount_api PROPERTIES OUTPUT_NAME warpcount EXPORT_NAME warpcount
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
