# cuda_samples_add_variant(<target> SAMPLE <name> [SOURCES files...] [ARCHITECTURES archs...])
#
# Adds another executable with a sample's includes, flags and libraries, for tests. SOURCES and
# ARCHITECTURES replace the sample's own. It is built in <build>/tests/bin/ and never installed.
function(cuda_samples_add_variant target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "SAMPLE" "SOURCES;ARCHITECTURES")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "cuda_samples_add_variant: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  get_property(built GLOBAL PROPERTY CUDA_SAMPLES_BUILT)
  if(NOT "${arg_SAMPLE}" IN_LIST built)
    message(FATAL_ERROR "cuda_samples_add_variant: '${arg_SAMPLE}' is not in CUDA_SAMPLES_BUILT")
  endif()
  if(NOT DEFINED arg_SOURCES)
    get_target_property(arg_SOURCES ${arg_SAMPLE} CUDA_SAMPLE_SOURCES)
  endif()
  if(NOT DEFINED arg_ARCHITECTURES)
    get_target_property(arg_ARCHITECTURES ${arg_SAMPLE} CUDA_ARCHITECTURES)
  endif()

  add_executable(${target} ${arg_SOURCES})
  foreach(property INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_OPTIONS COMPILE_FEATURES
                   LINK_LIBRARIES BUILD_RPATH)
    get_property(value TARGET ${arg_SAMPLE} PROPERTY ${property})
    set_property(TARGET ${target} APPEND PROPERTY ${property} ${value})
  endforeach()
  get_target_property(separable ${arg_SAMPLE} CUDA_SEPARABLE_COMPILATION)
  set_target_properties(${target} PROPERTIES
    CUDA_ARCHITECTURES "${arg_ARCHITECTURES}"
    CUDA_SEPARABLE_COMPILATION ${separable}
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
endfunction()
