# warpcount_embed(TARGET FUNCTION layer::name [BASE dir] GLOB pattern...)
# Copies the files that match into TARGET, where `wc::EmbeddedFiles wc::layer::name()` lists them in order of their paths
# from BASE (default: the current folder). The caller declares that function; base/embedded.hpp has the type.
# The build follows files that change, appear or go. No match gives an empty list.

if(NOT CMAKE_SCRIPT_MODE_FILE)
  function(warpcount_embed target)
    cmake_parse_arguments(arg "" "FUNCTION;BASE" "GLOB" ${ARGN})
    get_filename_component(base "./${arg_BASE}" ABSOLUTE)
    if(IS_ABSOLUTE "${arg_BASE}")
      set(base "${arg_BASE}")
    endif()
    list(TRANSFORM arg_GLOB PREPEND "${base}/")
    file(GLOB paths CONFIGURE_DEPENDS LIST_DIRECTORIES false ${arg_GLOB})

    # The list is a file so that the source is also rewritten when a path only goes away.
    string(REPLACE "::" "/" stem "${CMAKE_CURRENT_BINARY_DIR}/embedded/${arg_FUNCTION}")
    file(GENERATE OUTPUT "${stem}.list" CONTENT "${paths}")
    add_custom_command(OUTPUT "${stem}.cpp"
      COMMAND ${CMAKE_COMMAND} "-DSTEM=${stem}" "-DBASE=${base}" -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
      DEPENDS ${paths} "${stem}.list" "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
      COMMENT "Embedding ${arg_FUNCTION}"
      VERBATIM)
    target_sources(${target} PRIVATE "${stem}.cpp")
    set_source_files_properties("${stem}.cpp" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                                                         COMPILE_OPTIONS -Wno-overlength-strings)
  endfunction()
  return()
endif()

# Run as a script, this file writes the source. A string literal compiles far faster than an array of numbers.
cmake_path(GET STEM FILENAME function)
cmake_path(GET STEM PARENT_PATH layer)
cmake_path(GET layer FILENAME layer)
file(READ "${STEM}.list" paths)
list(LENGTH paths count)
set(entries "")
foreach(path IN LISTS paths)
  file(RELATIVE_PATH name "${BASE}" "${path}")
  file(SIZE "${path}" size)
  file(READ "${path}" hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  string(APPEND entries "      {R\"(${name})\", {\"${escaped}\", ${size}}},\n")
endforeach()
file(WRITE "${STEM}.cpp" "// Written by cmake/Embed.cmake.
#include <array>

#include \"base/embedded.hpp\"

namespace wc::${layer} {

EmbeddedFiles ${function}() {
  // NOLINTBEGIN
  static constexpr std::array<EmbeddedFile, ${count}> files{{
${entries}  }};
  // NOLINTEND
  return files;
}

}  // namespace wc::${layer}
")
