cuda_samples_add_python_tests(tools)

add_test(NAME tools.catalogue_is_current
         COMMAND "${Python3_EXECUTABLE}" "${PROJECT_SOURCE_DIR}/tools/samples.py" check)
set_tests_properties(tools.catalogue_is_current PROPERTIES LABELS tools)
