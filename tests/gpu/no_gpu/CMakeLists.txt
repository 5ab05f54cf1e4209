cuda_samples_add_python_tests(no_gpu ${settings})
