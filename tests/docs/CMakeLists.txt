# The Markdown files: their links, and each sample's output and nvcc line.

get_property(samples GLOBAL PROPERTY CUDA_SAMPLES_BUILT)
set(toolkit "CUDACXX=${CMAKE_CUDA_COMPILER}" "CUDAHOSTCXX=${CMAKE_CUDA_HOST_COMPILER}"
            "CXX=${CMAKE_CXX_COMPILER}" "CUDA_LIBRARIES=${CUDAToolkit_LIBRARY_DIR}")

function(add_line_test name module label)
  add_test(NAME ${name} COMMAND "${Python3_EXECUTABLE}" -B -m unittest -v ${module}
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(${name} PROPERTIES LABELS ${label} TIMEOUT 1800
                       SKIP_REGULAR_EXPRESSION "skipped 'there is no GPU'")
  set_property(TEST ${name} PROPERTY ENVIRONMENT ${toolkit} ${ARGN})
endfunction()

if(CUDA_SAMPLES_HOST_TESTS)
  cuda_samples_add_python_tests(docs)
  foreach(sample IN LISTS samples)
    add_line_test(docs.${sample}.nvcc_line nvcc_line_on_objects docs "CUDA_SAMPLE=${sample}"
      "CUDA_SAMPLE_OBJECTS=$<JOIN:$<TARGET_OBJECTS:${sample}>,:>"
      "CUDA_SAMPLES_COMMON=$<TARGET_FILE:cuda_samples_common>")
  endforeach()
endif()

if(CUDA_SAMPLES_GPU_TESTS AND TARGET deviceQuery)
  list(JOIN samples ":" names)
  add_line_test(gpu.nvcc_lines nvcc_lines_in_full gpu "CUDA_SAMPLES=${names}"
                "DEVICE_QUERY=$<TARGET_FILE:deviceQuery>"
                "CUDA_SAMPLES_COMMON=$<TARGET_FILE:cuda_samples_common>")
  set_tests_properties(gpu.nvcc_lines PROPERTIES PROCESSORS 4)
endif()
