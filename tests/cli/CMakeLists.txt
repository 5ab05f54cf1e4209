# The same tests for each program, as cli.<sample>.
get_property(samples GLOBAL PROPERTY CUDA_SAMPLES_BUILT)
foreach(sample IN LISTS samples)
  list(GET samples 0 first)
  add_test(NAME cli.${sample} COMMAND "${Python3_EXECUTABLE}" -B -m unittest discover -v
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(cli.${sample} PROPERTIES LABELS cli TIMEOUT 900)
  set_property(TEST cli.${sample} PROPERTY ENVIRONMENT
    "CUDA_SAMPLES_PROGRAMS=$<TARGET_FILE:${sample}>" "CUDA_SAMPLES_VERSION=${PROJECT_VERSION}"
    "CUDA_SAMPLES_FIRST=${first}")
endforeach()
