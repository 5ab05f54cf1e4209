cmake_minimum_required(VERSION 3.22...4.0)

if(CMAKE_SOURCE_DIR STREQUAL CMAKE_BINARY_DIR AND CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_LIST_DIR)
  message(FATAL_ERROR "Build in a folder of its own: delete CMakeCache.txt and CMakeFiles/, "
                      "then run: cmake -S . -B build/default")
endif()
if(PROJECT_NAME AND NOT CMAKE_CXX_COMPILER_LOADED)
  message(FATAL_ERROR "CudaSamples::Common is a C++ library: add CXX to the LANGUAGES of "
                      "project(${PROJECT_NAME}).")
endif()

include(cmake/Paths.cmake)
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  _cuda_samples_check_folder("${CMAKE_SOURCE_DIR}" "[;,$`'\"]")
  _cuda_samples_check_folder("${CMAKE_BINARY_DIR}" "[;#]")
  include(cmake/BuildType.cmake)
endif()

project(CudaSamples VERSION 0.4.0 DESCRIPTION "Verified CUDA Samples" LANGUAGES CXX)

option(CUDA_SAMPLES_HOST_TESTS "Build the tests that need no GPU" OFF)
option(CUDA_SAMPLES_GPU_TESTS "Build the tests that need a GPU" OFF)
option(CUDA_SAMPLES_BENCHMARK "Build the programs that only the benchmark runs" OFF)
option(CUDA_SAMPLES_EXERCISES "Build the graders of the exercises, as `samples.py grade` does" OFF)
option(CUDA_SAMPLES_WERROR "Treat compiler warnings as errors" OFF)

# Inside another project, there is only CudaSamples::Common, which needs neither nvcc nor Python.
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Toolchain.cmake)
  include(cmake/Flags.cmake)
  include(cmake/LinkCheck.cmake)
endif()
include(cmake/Common.cmake)
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

enable_testing()
include(cmake/Samples.cmake)
include(cmake/Variants.cmake)
if(EXISTS "${PROJECT_SOURCE_DIR}/Common/helper_options.h")  # Not in a copy with other helpers.
  add_subdirectory(tools/gpuCheck)
endif()
add_subdirectory(tests)
include(cmake/TestEnvironment.cmake)
include(cmake/RunTargets.cmake)
include(cmake/Package.cmake)
