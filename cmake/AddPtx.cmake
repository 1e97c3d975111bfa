# The part of the CMake package that projects call. It is installed as it is.
cmake_policy(VERSION 3.22)

# Sets WARPCOUNT_NVCC, looking where the program looks at run time.
# With WARPCOUNT_CUDA_HOME in the environment only that folder counts, so an empty one hides the toolkit.
function(_warpcount_find_nvcc)
  if(DEFINED ENV{WARPCOUNT_CUDA_HOME})
    find_program(WARPCOUNT_NVCC nvcc PATHS "$ENV{WARPCOUNT_CUDA_HOME}" PATH_SUFFIXES bin NO_DEFAULT_PATH)
  else()
    get_filename_component(projects_own "${CMAKE_CUDA_COMPILER}" DIRECTORY)
    find_program(warpcount_python python3 NO_CACHE)
    get_filename_component(python_prefix "${warpcount_python}/../.." ABSOLUTE)
    set(wheels "")
    foreach(prefix IN ITEMS "$ENV{VIRTUAL_ENV}" "$ENV{CONDA_PREFIX}" "${python_prefix}" "$ENV{HOME}/.local" /usr/local)
      file(GLOB found "${prefix}/lib/python3*/*-packages/nvidia/cu[0-9]*")
      list(APPEND wheels ${found})
    endforeach()
    # While pip builds a wheel, this names the packages that the build asked for.
    foreach(packages IN LISTS CMAKE_PREFIX_PATH)
      file(GLOB found "${packages}/nvidia/cu[0-9]*")
      list(APPEND wheels ${found})
    endforeach()
    find_program(WARPCOUNT_NVCC nvcc HINTS ${projects_own} ENV CUDA_HOME ENV CUDA_PATH
                 PATHS ENV CONDA_PREFIX /usr/local/cuda /opt/cuda ${wheels} PATH_SUFFIXES bin)
  endif()
endfunction()

# warpcount_add_ptx(TARGET MACRO SOURCE [INCLUDE_DIRECTORIES dir...] [DEFINITIONS NAME[=VALUE]...] [OPTIONS flag...])
# Compiles SOURCE to PTX before TARGET is built, and again when it or a header that it includes changes.
# In TARGET's sources, MACRO is the path of that PTX as a string.
function(warpcount_add_ptx target macro source)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" "" "INCLUDE_DIRECTORIES;DEFINITIONS;OPTIONS")
  if(DEFINED arg_UNPARSED_ARGUMENTS OR NOT TARGET ${target} OR NOT macro MATCHES "^[A-Za-z_][A-Za-z0-9_]*$")
    message(FATAL_ERROR "warpcount_add_ptx takes a target, a macro's name and one source file, and then any of "
                        "INCLUDE_DIRECTORIES, DEFINITIONS and OPTIONS; it was given: ${ARGV}")
  endif()
  _warpcount_find_nvcc()
  if(NOT WARPCOUNT_NVCC)
    message(FATAL_ERROR "nvcc was not found, and ${source} needs it. Install the CUDA Toolkit or "
                        "`conda install -c conda-forge cuda-nvcc=13.0`, or set WARPCOUNT_NVCC to its path.")
  endif()
  # nvcc finds its headers beside the name it is called by, so a link to it fails; a link to ccache must stay one.
  file(REAL_PATH "${WARPCOUNT_NVCC}" nvcc)
  if(NOT nvcc MATCHES "/nvcc$")
    set(nvcc "${WARPCOUNT_NVCC}")
  endif()

  set(defaults "")
  if(NOT ";${arg_OPTIONS}" MATCHES ";(-arch|--gpu-architecture|-gencode|--generate-code)")
    list(APPEND defaults -arch=compute_80)
  endif()
  if(NOT ";${arg_OPTIONS};" MATCHES ";(-G|--device-debug|-lineinfo|--generate-line-info);")
    list(APPEND defaults -lineinfo)
  endif()
  set(includes "")
  foreach(directory IN LISTS arg_INCLUDE_DIRECTORIES)
    if(NOT directory MATCHES "^\\$<")
      cmake_path(ABSOLUTE_PATH directory)
    endif()
    list(APPEND includes "${directory}")
  endforeach()

  cmake_path(ABSOLUTE_PATH source)
  set(ptx "${CMAKE_CURRENT_BINARY_DIR}/${target}.${macro}.ptx")
  # nvcc escapes the spaces in what the PTX depends on, but not in its own name, and Make then sees no dependencies.
  string(REPLACE " " "\\ " rule "${ptx}")
  # A generator expression may stand for a list, so the flags are put before its items only when it is known.
  add_custom_command(OUTPUT "${ptx}"
    COMMAND "${nvcc}" -ptx -x cu ${defaults} ${arg_OPTIONS}
            "$<$<NOT:$<STREQUAL:$<JOIN:${includes},>,>>:-I$<JOIN:${includes},;-I>>"
            "$<$<NOT:$<STREQUAL:$<JOIN:${arg_DEFINITIONS},>,>>:-D$<JOIN:${arg_DEFINITIONS},;-D>>"
            -MD -MT "${rule}" -MF "${ptx}.d" -o "${ptx}" "${source}"
    DEPENDS "${source}" "${nvcc}"
    DEPFILE "${ptx}.d"
    COMMENT "Compiling ${source} to PTX"
    COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_target(${target}.${macro} DEPENDS "${ptx}")
  add_dependencies(${target} ${target}.${macro})
  target_compile_definitions(${target} PRIVATE "${macro}=\"${ptx}\"")
endfunction()
