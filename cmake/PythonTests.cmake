# cuda_samples_add_python_test(<name> <label> <unittest's argument> [NAME=value...])
#
# The test runs in the current folder. It gets this build's CMake and compilers, and any further
# variables, through its environment.
function(cuda_samples_add_python_test name label what)
  add_test(NAME ${name} COMMAND "${Python3_EXECUTABLE}" -B -m unittest -v ${what}
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(${name} PROPERTIES LABELS ${label} TIMEOUT 900
                       SKIP_REGULAR_EXPRESSION "skipped '(the sample is waived|there is no GPU)")
  set_property(TEST ${name} PROPERTY ENVIRONMENT
    "CMAKE_COMMAND=${CMAKE_COMMAND}" "CXX=${CMAKE_CXX_COMPILER}" "CUDACXX=${CMAKE_CUDA_COMPILER}"
    "CUDAHOSTCXX=${CMAKE_CUDA_HOST_COMPILER}" "CUDA_LIBRARIES=${CUDAToolkit_LIBRARY_DIR}" ${ARGN})
endfunction()

# cuda_samples_add_python_tests(<prefix> [NAME=value...])
#
# Makes each test_<topic>.py in the current folder a test called <prefix>.<topic>. One in a
# subfolder is called <prefix>.<subfolder>.<topic>.
function(cuda_samples_add_python_tests prefix)
  cuda_samples_glob(files "${CMAKE_CURRENT_SOURCE_DIR}" RELATIVE test_*.py */test_*.py)
  foreach(file IN LISTS files)
    string(REGEX REPLACE "/test_(.*)\\.py$" ".\\1" name "${prefix}/${file}")
    string(REPLACE / . name "${name}")
    cuda_samples_add_python_test(${name} ${prefix} ${file} ${ARGN})
  endforeach()
endfunction()
