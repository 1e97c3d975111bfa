# The interpreter is WARPCOUNT_PYTHON, or else python3, as the tests run.
function(add_python_test name label needs)
  add_test(NAME "python: ${name}"
           COMMAND ${CMAKE_COMMAND} "-DNAME=${name}" "-DNEEDS=${needs}" "-DARGUMENTS=${ARGN}"
                   -DBUILD=${PROJECT_BINARY_DIR} -DHAS_STAND_INS=$<TARGET_EXISTS:warpcount_runtime>
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/RunPytest.cmake
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties("python: ${name}" PROPERTIES LABELS ${label})
endfunction()

# Python cannot load a sanitized library.
if(WARPCOUNT_SANITIZE)
  return()
endif()

set(frameworks numpy pytest torch triton numba_cuda cuda.core pycuda)
set(emulated -p warpcount.pytest_plugin --warpcount --warpcount-strict)
add_python_test("the package and exec, with no framework" quick "numpy;pytest" test_module.py test_launcher.py)
add_python_test("scripts, faults and PyTorch on an H100" frameworks "${frameworks}"
                ${emulated} test_scripts.py test_faults.py test_pytorch.py test_triton.py)
add_python_test("scripts on an A100" frameworks "${frameworks}" ${emulated} --warpcount-gpu a100 test_scripts.py)
add_python_test("whole scripts under exec" frameworks "${frameworks}" test_exec.py)
