# Compiler settings for every target of this project.

get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
if(NOT multi_config AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Debug, Release, RelWithDebInfo or MinSizeRel" FORCE)
endif()

foreach(language CXX CUDA)
  if(NOT DEFINED CMAKE_${language}_STANDARD)
    set(CMAKE_${language}_STANDARD 17)
  endif()
  set(CMAKE_${language}_STANDARD_REQUIRED ON)
  set(CMAKE_${language}_EXTENSIONS OFF)
endforeach()
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

# nvcc compiles several architectures of a file at once. The build tool runs several nvcc at once
# too, so giving each all the cores would only use up memory.
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
math(EXPR nvcc_threads "(${cores} + 3) / 4")
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CUDA>:--threads=${nvcc_threads};-Wno-deprecated-gpu-targets>")

if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra>"
                      "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall;-Xcompiler=-Wextra>")
  if(CUDA_SAMPLES_WERROR)
    add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Werror>"
                        "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings;-Xcompiler=-Werror>")
  endif()
endif()
