# Writes what the stand-in takes from the toolkit's libraries and headers, so that the repository holds no copy of them.
#   cmake -DNM=... -DCUDART=... -DINCLUDE=folder -DBLAS_INCLUDE=folder -DERROR_TEXTS=program -DOUT=folder -P Generate.cmake
#
# toolkit.cpp  A weak definition of every export, which fails by name unless the stand-in defines it; and tables.
# aliases.ld   Further names of some calls, such as those for per-thread streams (cudaMemcpy_ptds).

set(calls "")
set(aliases "")

macro(add_alias name target)
  string(APPEND aliases "${name} = ${target};\n")
  set(defined_${name} ON)
endmacro()

# `status` is the library's own for "not supported".
macro(add_fallbacks status)
  foreach(name IN ITEMS ${ARGN})
    if(defined_${name})
      continue()
    elseif(name MATCHES "^(.+)_pt(sz|ds)$")
      add_alias(${name} ${CMAKE_MATCH_1})
    else()
      string(APPEND calls "FALLBACK int ${name}() { return failByName(__func__, ${status}); }\n")
      set(defined_${name} ON)
    endif()
  endforeach()
endmacro()

function(read_exports variable library)
  execute_process(COMMAND ${NM} -D --defined-only ${library} OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL " T [A-Za-z0-9_]+" names "${symbols}")
  list(TRANSFORM names REPLACE "^ T " "")
  set(${variable} ${names} PARENT_SCOPE)
endfunction()

function(read_matches variable header pattern replacement)
  file(READ ${header} text)
  string(REGEX MATCHALL "${pattern}" matches "${text}")
  list(TRANSFORM matches REPLACE "^${pattern}$" "${replacement}")
  set(${variable} ${matches} PARENT_SCOPE)
endfunction()

# The runtime, with the names under which CUDA 12 has what CUDA 13 has under plain ones.
read_exports(runtime ${CUDART})
add_fallbacks(801 ${runtime} cudaLaunchCooperativeKernelMultiDevice cudaSignalExternalSemaphoresAsync_v2
              cudaWaitExternalSemaphoresAsync_v2)
foreach(name MemPrefetchAsync MemAdvise StreamUpdateCaptureDependencies GraphGetEdges GraphNodeGetDependencies
             GraphNodeGetDependentNodes GraphAddDependencies GraphRemoveDependencies GraphAddNode EventElapsedTime)
  add_alias(cuda${name}_v2 cuda${name})
  add_alias(cuda${name}_v2_ptsz cuda${name})
endforeach()
add_alias(cudaStreamGetCaptureInfo_v3 cudaStreamGetCaptureInfo)
add_alias(cudaStreamGetCaptureInfo_v3_ptsz cudaStreamGetCaptureInfo)
add_alias(__cudaPointerGetAttributes cudaPointerGetAttributes)
add_alias(cudaThreadExit cudaDeviceReset)
foreach(name Synchronize GetLimit SetLimit GetCacheConfig SetCacheConfig)
  add_alias(cudaThread${name} cudaDevice${name})
endforeach()

# The driver. Each new form of a function has a type, PFN_name_vVERSION, and the next suffix. Some differ in name alone.
foreach(name EventElapsedTime DeviceGetUuid DevicePrimaryCtxRelease DevicePrimaryCtxReset DevicePrimaryCtxSetFlags)
  add_alias(cu${name} cu${name}_v2)
endforeach()
read_matches(forms ${INCLUDE}/cudaTypedefs.h "\\*PFN_(cu[A-Za-z0-9]+)_v([0-9]+)\\)" "\\1 \\2")
list(REMOVE_DUPLICATES forms)
list(SORT forms COMPARE NATURAL)
set(function_rows "")
foreach(form IN LISTS forms)
  string(REPLACE " " ";" form "${form}")
  list(GET form 0 function)
  list(GET form 1 version)
  math(EXPR forms_${function} "0${forms_${function}} + 1")
  set(symbol ${function})
  if(forms_${function} GREATER 1)
    set(symbol ${function}_v${forms_${function}})
  endif()
  string(APPEND function_rows "{\"${function}\", ${version}, \"${symbol}\"},\n")
  add_fallbacks(801 ${symbol})
endforeach()
read_matches(declared ${INCLUDE}/cuda.h "CUresult CUDAAPI (cu[A-Za-z0-9_]+)" "\\1")
read_matches(renamed ${INCLUDE}/cuda.h "[ (](cu[A-Za-z0-9]+_v[0-9])[)\n]" "\\1")
read_matches(with_ptds ${INCLUDE}/cuda.h "_PTDS\\((cu[A-Za-z0-9_]+)\\)" "\\1_ptds")
read_matches(with_ptsz ${INCLUDE}/cuda.h "_PTSZ\\((cu[A-Za-z0-9_]+)\\)" "\\1_ptsz")
add_fallbacks(801 ${declared} ${renamed} ${with_ptds} ${with_ptsz} cuProfilerInitialize)
read_matches(driver_error_rows ${INCLUDE}/cuda.h "\n +(CUDA_SUCCESS|CUDA_ERROR_[A-Z0-9_]+) *= *([0-9]+)" "{\\2, \"\\1\", \"\"},\n")
list(JOIN driver_error_rows "" driver_error_rows)

# nvJitLink.h makes each call under a name that holds its release.
foreach(name Create Destroy AddData AddFile Complete GetLinkedCubin GetLinkedCubinSize GetLinkedPtx GetLinkedPtxSize
             GetErrorLog GetErrorLogSize GetInfoLog GetInfoLogSize)
  foreach(minor RANGE 9)
    add_alias(__nvJitLink${name}_12_${minor} nvJitLink${name})
    add_alias(__nvJitLink${name}_13_${minor} nvJitLink${name})
  endforeach()
endforeach()
add_fallbacks(999 curandCreatePoissonDistribution curandDestroyDistribution curandGeneratePoissonMethod)

# cuBLAS. Its libraries, where they are installed, export more than its headers declare, and cuSOLVER links to that.
if(BLAS_INCLUDE)
  foreach(header cublas_api cublasLt cublasXt cublas)
    read_matches(declared ${BLAS_INCLUDE}/${header}.h "CUBLASWINAPI[ \n]+(cublas[A-Za-z0-9_]+)" "\\1")
    add_fallbacks(15 ${declared})
  endforeach()
  cmake_path(GET CUDART PARENT_PATH folder)
  file(GLOB libraries ${folder}/libcublas.so.?? ${folder}/libcublasLt.so.??)
  foreach(library IN LISTS libraries)
    read_exports(exported ${library})
    list(FILTER exported INCLUDE REGEX "^cublas")
    add_fallbacks(15 ${exported})
  endforeach()
endif()

execute_process(COMMAND ${ERROR_TEXTS} OUTPUT_VARIABLE error_rows COMMAND_ERROR_IS_FATAL ANY)
file(WRITE ${OUT}/aliases.ld "${aliases}")
file(WRITE ${OUT}/toolkit.cpp "// Generated from ${CUDART} and the headers beside it.
#include \"frontends/cudart/generated.hpp\"

namespace wc::cudart {

#define FALLBACK extern \"C\" __attribute__((weak, visibility(\"default\")))
${calls}
std::span<const ErrorText> errorTexts() {
  static constexpr ErrorText texts[] = {
${error_rows}  };
  return texts;
}

std::span<const ErrorText> driverErrorNames() {
  static constexpr ErrorText texts[] = {
${driver_error_rows}  };
  return texts;
}

std::span<const DriverFunction> driverFunctions() {
  static constexpr DriverFunction functions[] = {
${function_rows}  };
  return functions;
}

}  // namespace wc::cudart
")
