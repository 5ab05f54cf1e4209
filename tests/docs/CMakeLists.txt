# The Markdown files: their links, and each sample's output and nvcc line.

get_property(samples GLOBAL PROPERTY CUDA_SAMPLES_BUILT)

if(CUDA_SAMPLES_HOST_TESTS)
  cuda_samples_add_python_tests(docs)
  foreach(sample IN LISTS samples)
    cuda_samples_add_python_test(docs.${sample}.nvcc_line docs nvcc_line_on_objects
      "CUDA_SAMPLE=${sample}" "CUDA_SAMPLE_OBJECTS=$<JOIN:$<TARGET_OBJECTS:${sample}>,:>"
      "CUDA_SAMPLES_COMMON=$<TARGET_FILE:cuda_samples_common>")
  endforeach()
endif()

if(CUDA_SAMPLES_GPU_TESTS AND TARGET deviceQuery)
  list(JOIN samples ":" names)
  cuda_samples_add_python_test(gpu.nvcc_lines gpu nvcc_lines_in_full "CUDA_SAMPLES=${names}"
    "DEVICE_QUERY=$<TARGET_FILE:deviceQuery>"
    "CUDA_SAMPLES_COMMON=$<TARGET_FILE:cuda_samples_common>")
  set_tests_properties(gpu.nvcc_lines PROPERTIES COST 50)
endif()
