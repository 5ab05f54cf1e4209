# The real samples' lessons, as `samples.py export --lesson` gives them.

get_property(samples GLOBAL PROPERTY CUDA_SAMPLES_BUILT)
if(CUDA_SAMPLES_HOST_TESTS AND samples)
  list(JOIN samples ":" names)
  cuda_samples_add_python_tests(export "CUDA_SAMPLES=${names}")
endif()
