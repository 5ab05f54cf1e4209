# What users stored with a release opens, and what follows its docs keeps working.

if(NOT TARGET gpuCheck)  # It needs Linux, as do these tests.
  return()
endif()

add_executable(released_program program.cu)
target_link_libraries(released_program PRIVATE CudaSamples::Common)
set_target_properties(released_program PROPERTIES  # PTX alone compiles soonest.
  CUDA_ARCHITECTURES 75-virtual RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
set(program "RELEASED_PROGRAM=$<TARGET_FILE:released_program>")

if(CUDA_SAMPLES_HOST_TESTS)
  cuda_samples_add_python_tests(released "CUDA_SAMPLES_BIN=$<TARGET_FILE_DIR:gpuCheck>"
                                "CUDA_SAMPLES_BUILD=${PROJECT_BINARY_DIR}")
  cuda_samples_add_python_test(released.program released program.WithoutGpu "${program}")
  cuda_samples_add_python_test(released.gpuCheck released report_fields
    "GPU_CHECK=$<TARGET_FILE:gpuCheck_made_up>"
    "PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/gpuCheck")
endif()
if(CUDA_SAMPLES_GPU_TESTS)
  cuda_samples_add_python_test(gpu.released.program gpu program.OnGpu "${program}")
endif()
