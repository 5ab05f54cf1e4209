# Finds Python and nvcc, and enables CUDA. Sets cuda_samples_request to the architectures that the
# user asked for, if any.

find_package(Python3 3.9 QUIET COMPONENTS Interpreter)
if(NOT Python3_FOUND)
  message(FATAL_ERROR "Python 3.9 or newer was not found. It reads the samples' info.xml files. "
                      "Install it, or pass -DPython3_EXECUTABLE=/path/to/python3.")
endif()

if(CMAKE_CUDA_COMPILER)
  list(GET CMAKE_CUDA_COMPILER 0 wanted_nvcc)
  find_program(found_nvcc "${wanted_nvcc}" NO_CACHE)
elseif(NOT "$ENV{CUDACXX}" STREQUAL "")
  get_filename_component(found_nvcc "$ENV{CUDACXX}" PROGRAM PROGRAM_ARGS unused)
else()
  find_program(found_nvcc nvcc NO_CACHE PATH_SUFFIXES bin
    HINTS ${CUDAToolkit_ROOT} ENV CUDAToolkit_ROOT
    PATHS ENV CUDA_PATH ENV CUDA_HOME /usr/local/cuda /opt/cuda)
  if(found_nvcc)
    set(CMAKE_CUDA_COMPILER "${found_nvcc}" CACHE FILEPATH "CUDA compiler")
  endif()
endif()
if(NOT found_nvcc)
  message(FATAL_ERROR
    "nvcc was not found. Install the CUDA Toolkit, 12.2 or newer (environment.yml does that with "
    "conda), and put its bin folder on PATH, or pass -DCMAKE_CUDA_COMPILER=/path/to/nvcc.")
endif()

# Left alone, enabling CUDA would cache a default that the next configure could not tell from a
# choice, and would answer a mistyped choice with a page of compiler output. So the cache holds
# only what the user chose, and CMake tries the compiler on one that every supported toolkit has.
set(CMAKE_CUDA_ARCHITECTURES "$ENV{CUDAARCHS}" CACHE STRING
    "GPU architectures; empty for those in each sample's info.xml")
set(cuda_samples_request "${CMAKE_CUDA_ARCHITECTURES}")
set(CMAKE_CUDA_ARCHITECTURES 80)
enable_language(CUDA)

if(NOT CMAKE_CUDA_COMPILER_ID STREQUAL "NVIDIA" OR CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12.2)
  message(FATAL_ERROR
    "The samples need nvcc 12.2 or newer, and ${CMAKE_CUDA_COMPILER} is ${CMAKE_CUDA_COMPILER_ID} "
    "${CMAKE_CUDA_COMPILER_VERSION}. In a new build folder, pass "
    "-DCMAKE_CUDA_COMPILER=/path/to/nvcc.")
endif()
message(STATUS "nvcc: ${CMAKE_CUDA_COMPILER} (${CMAKE_CUDA_COMPILER_VERSION})")
