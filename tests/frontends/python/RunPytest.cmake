# Runs pytest with ARGUMENTS on the package in BUILD, or says that the test NAME is skipped if a module of NEEDS is missing.

set(python $ENV{WARPCOUNT_PYTHON})
if(NOT python)
  find_program(python3 python3)
  set(python ${python3})
endif()

set(missing "")
if(NOT HAS_STAND_INS)
  set(missing "the CUDA toolkit")
elseif(NOT python)
  set(missing python3)
else()
  execute_process(COMMAND ${python} missing.py ${NEEDS} OUTPUT_VARIABLE missing COMMAND_ERROR_IS_FATAL ANY)
endif()
if(missing AND DEFINED ENV{WARPCOUNT_NO_SKIPS})
  message(FATAL_ERROR "this test needs ${missing}: see tests/frontends/python/requirements.txt")
elseif(missing)
  message("SKIPPED (needs ${missing}): python: ${NAME}")
  return()
endif()

# The frameworks keep what they compile in the build folder, and a plugin that pip has installed stays out.
set(caches ${BUILD}/tests/frontends/python/caches)
file(MAKE_DIRECTORY ${caches}/pycuda)
execute_process(COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${BUILD}/runtime/python PYTEST_DISABLE_PLUGIN_AUTOLOAD=1
                        TRITON_CACHE_DIR=${caches}/triton TORCHINDUCTOR_CACHE_DIR=${caches}/inductor
                        TORCH_EXTENSIONS_DIR=${caches}/extensions PYCUDA_CACHE_DIR=${caches}/pycuda OMP_NUM_THREADS=1
                        ${python} -m pytest -q -p no:cacheprovider ${ARGUMENTS}
                COMMAND_ERROR_IS_FATAL ANY)
