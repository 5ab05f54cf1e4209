# simpleAWBarrier against cuBLAS. It is a program of its own, so that the sample links no library.
if(NOT TARGET simpleAWBarrier OR NOT TARGET CUDA::cublas)
  message(STATUS "simpleAWBarrier_cublas: left out: it needs simpleAWBarrier and cuBLAS")
  return()
endif()

get_target_property(folder simpleAWBarrier CUDA_SAMPLE_DIR)
cuda_samples_add_variant(simpleAWBarrier_cublas SAMPLE simpleAWBarrier
                         SOURCES barrier_against_cublas.cu "${folder}/problem.cu")
target_link_libraries(simpleAWBarrier_cublas PRIVATE CUDA::cublas)
set_property(GLOBAL APPEND PROPERTY CUDA_SAMPLES_EXTRA_BENCHMARKS simpleAWBarrier_cublas)

add_test(NAME simpleAWBarrier_cublas COMMAND simpleAWBarrier_cublas)
set_tests_properties(simpleAWBarrier_cublas PROPERTIES LABELS gpu SKIP_RETURN_CODE 2 TIMEOUT 300)
