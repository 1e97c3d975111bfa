# Writes what the stand-in takes from the toolkit's runtime library, so that the repository holds no copy of it.
#   cmake -DNM=... -DCUDART=... -DERROR_TEXTS=program -DOUT=folder -P Generate.cmake
#
# toolkit.cpp    A weak definition of every export, which fails by name unless the stand-in defines it; and error texts.
# per_thread.ld  Makes each per-thread-stream name (cudaMemcpy_ptds) another name of the plain call.

execute_process(COMMAND ${NM} -D --defined-only ${CUDART} OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${ERROR_TEXTS} OUTPUT_VARIABLE error_rows COMMAND_ERROR_IS_FATAL ANY)

set(calls "")
set(aliases "")
string(REGEX MATCHALL " T [A-Za-z0-9_]+" names "${symbols}")
list(TRANSFORM names REPLACE "^ T " "")
foreach(name IN LISTS names)
  if(name MATCHES "^(.+)_pt(sz|ds)$")
    string(APPEND aliases "${name} = ${CMAKE_MATCH_1};\n")
  else()
    string(APPEND calls "FALLBACK int ${name}() { return failByName(__func__); }\n")
  endif()
endforeach()

file(WRITE ${OUT}/per_thread.ld "${aliases}")
file(WRITE ${OUT}/toolkit.cpp "// Generated from ${CUDART}.
#include \"frontends/cudart/generated.hpp\"

namespace wc::cudart {

#define FALLBACK extern \"C\" __attribute__((weak, visibility(\"default\")))
${calls}
std::span<const ErrorText> errorTexts() {
  static constexpr ErrorText texts[] = {
${error_rows}  };
  return texts;
}

}  // namespace wc::cudart
")
