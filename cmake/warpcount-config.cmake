# What find_package(warpcount) reads. The library has all that it uses inside it, so there is nothing else to find.
include("${CMAKE_CURRENT_LIST_DIR}/Targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/AddPtx.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/CheckTests.cmake")
