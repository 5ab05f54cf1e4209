# gpuCheck with a made-up machine and stand-ins for the samples, and then with the real ones.

if(NOT TARGET gpuCheck)
  return()
endif()

if(CUDA_SAMPLES_HOST_TESTS)
  add_executable(gpuCheck_made_up "${PROJECT_SOURCE_DIR}/tools/gpuCheck/main.cpp" made_up_gpus.cpp)
  target_compile_definitions(gpuCheck_made_up PRIVATE
                             "BUILT_SAMPLES=\"alpha,beta,aNameOfTwentySixCharacters\""
                             "UTILITY_SAMPLES=\"aNameOfTwentySixCharacters\""
                             "LEFT_OUT_SAMPLES=\"gamma\"")
  target_link_libraries(gpuCheck_made_up PRIVATE gpu_check_parts)
  foreach(call cudaDriverGetVersion cudaGetDeviceCount cudaGetDeviceProperties
               cudaGetDeviceProperties_v2 kill)
    target_link_options(gpuCheck_made_up PRIVATE "LINKER:--wrap=${call}")
  endforeach()
  set_target_properties(gpuCheck_made_up PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
  cuda_samples_add_python_tests(gpuCheck "GPU_CHECK=$<TARGET_FILE:gpuCheck_made_up>")
endif()

if(CUDA_SAMPLES_GPU_TESTS)
  cuda_samples_add_python_test(gpu.gpuCheck gpu gpu_real_samples "GPU_CHECK=$<TARGET_FILE:gpuCheck>")
  set_tests_properties(gpu.gpuCheck PROPERTIES COST 50)
endif()
