# Keeps kernels/ptx/ in step with kernels/cuda/, one PTX file for each .cu file.
#
#   cmake -P cmake/GeneratePtx.cmake               rewrites the PTX whose sources changed; needs nvcc and ptxas
#   cmake -DALL=ON -P cmake/GeneratePtx.cmake      rewrites all of it, as for a new compiler
#   cmake -DCHECK=ON -P cmake/GeneratePtx.cmake    writes nothing, needs no toolkit, and fails if any is out of date
#
# A file named *_sm90a.cu is for Hopper alone, and any other for every GPU.
# Each PTX file opens with the SHA-256 of its sources. -DROOT=DIR names another tree.
cmake_minimum_required(VERSION 3.22)

if(NOT ROOT)
  cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH ROOT)
endif()
file(REAL_PATH "${ROOT}" ROOT)

# One comment line for `source`, then those of the project's headers that it includes.
function(describe_sources source out)
  file(SHA256 "${ROOT}/${source}" hash)
  set(lines "// sha256 ${hash} ${source}\n")
  file(STRINGS "${ROOT}/${source}" includes REGEX "^#include \"")
  foreach(include IN LISTS includes)
    string(REGEX REPLACE "^#include \"([^\"]+)\".*" "\\1" header "${include}")
    describe_sources("${header}" more)
    string(APPEND lines "${more}")
  endforeach()
  set(${out} "${lines}" PARENT_SCOPE)
endfunction()

function(run_tool tool)
  find_program(${tool}_path ${tool} HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin REQUIRED)
  execute_process(COMMAND "${${tool}_path}" ${ARGN} WORKING_DIRECTORY "${ROOT}" COMMAND_ERROR_IS_FATAL ANY)
endfunction()

function(generate source ptx heading)
  set(draft "${ROOT}/${ptx}.draft.ptx")
  # 7.2 is the first version with line information for inlined functions, and 8.4 with all that we ask of Hopper.
  set(architecture 75)
  set(version 7.2)
  if(source MATCHES "_sm90a\\.cu$")
    set(architecture 90a)
    set(version 8.4)
  endif()
  run_tool(nvcc -ptx -arch=compute_${architecture} -std=c++17 -lineinfo -Werror all-warnings -I .
    -o "${draft}" "${source}")
  file(READ "${draft}" text)
  # Nothing in the file may depend on where the tree or the toolkit lies.
  string(REPLACE "\"${ROOT}/./" "\"" text "${text}")
  string(REPLACE "\"${ROOT}/" "\"" text "${text}")
  string(REGEX REPLACE "(\\.file[ \t]+[0-9]+ \")/[^\"\n]*/include/" "\\1" text "${text}")
  # ptxas shows that nothing newer is used.
  string(REGEX REPLACE "\n\\.version [0-9.]+" "\n.version ${version}" text "${text}")
  file(WRITE "${draft}" "${heading}${text}")
  run_tool(ptxas -arch=sm_${architecture} -o "${draft}.cubin" "${draft}")
  file(REMOVE "${draft}.cubin")
  file(RENAME "${draft}" "${ROOT}/${ptx}")
  message(STATUS "Wrote ${ptx}")
endfunction()

file(GLOB sources RELATIVE "${ROOT}" "${ROOT}/kernels/cuda/*.cu")
if(NOT sources)
  message(FATAL_ERROR "${ROOT}/kernels/cuda holds no .cu file")
endif()
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  set(ptx "kernels/ptx/${name}.ptx")
  describe_sources("${source}" hashes)
  set(heading "// Written by `cmake -P cmake/GeneratePtx.cmake` from:\n${hashes}\n")

  set(committed "")
  if(EXISTS "${ROOT}/${ptx}")
    file(READ "${ROOT}/${ptx}" committed)
  endif()
  string(FIND "${committed}" "${heading}" position)
  if(CHECK AND NOT position EQUAL 0)
    message(SEND_ERROR "${ptx} is out of date: run `cmake -P cmake/GeneratePtx.cmake`")
  elseif(NOT CHECK AND (ALL OR NOT position EQUAL 0))
    generate("${source}" "${ptx}" "${heading}")
  endif()
endforeach()
