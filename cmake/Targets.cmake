# How every target of this project is compiled. Nothing here reaches a project that uses warpcount.

function(warpcount_configure target)
  target_compile_features(${target} PRIVATE cxx_std_20)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  # Left to itself the compiler fuses a multiply and an add that PTX rounds twice.
  target_compile_options(${target} PRIVATE -ffp-contract=off -Wall -Wextra -Wpedantic -Wshadow
                                           -Wno-missing-field-initializers)
  if(WARPCOUNT_SHARED_FMT)
    target_link_libraries(${target} PRIVATE fmt::fmt)
  else()
    target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:fmt::fmt-header-only>)
  endif()
  set_target_properties(${target} PROPERTIES
    CXX_EXTENSIONS OFF
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON
    POSITION_INDEPENDENT_CODE ON
    UNITY_BUILD ${WARPCOUNT_UNITY}
    UNITY_BUILD_BATCH_SIZE 40)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # g++ 12 sees an overlapping copy in `"text" + std::string()`.
    target_compile_options(${target} PRIVATE -Wno-restrict)
  endif()
  if(WARPCOUNT_WERROR)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
  if(WARPCOUNT_SANITIZE)
    # What the four that are left out would find ends in a fault or in a report of AddressSanitizer's anyway.
    target_compile_options(${target} PRIVATE -fsanitize=address,undefined -fno-sanitize-recover=all
                                             -fno-sanitize=null,vptr,object-size,pointer-overflow)
    target_link_options(${target} PRIVATE -fsanitize=address,undefined)
  endif()
endfunction()

# warpcount_add_library(NAME FOLDERS dir... [USES target...] [COLD])
# Builds the .cpp files of those folders as warpcount_NAME. COLD marks code that no profile shows, which is
# optimized lightly to keep the build short.
function(warpcount_add_library name)
  cmake_parse_arguments(arg "COLD" "" "FOLDERS;USES" ${ARGN})
  list(TRANSFORM arg_FOLDERS APPEND "/*.cpp")
  file(GLOB sources CONFIGURE_DEPENDS ${arg_FOLDERS})
  add_library(warpcount_${name} STATIC ${sources})
  warpcount_configure(warpcount_${name})
  target_link_libraries(warpcount_${name} PUBLIC ${arg_USES})
  if(arg_COLD)
    target_compile_options(warpcount_${name} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
    return()
  endif()
  # Smaller units here, since a compiler stops inlining in one that has grown large.
  set_target_properties(warpcount_${name} PROPERTIES UNITY_BUILD_BATCH_SIZE 16)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    # Lanes are counted all the time, and every x86-64 CPU since 2008 has the instruction.
    target_compile_options(warpcount_${name} PRIVATE -mpopcnt)
  endif()
endfunction()
