# `samples.py grade` on the real exercises. tests/tools/grading/ has the tests that compile nothing.

if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  return()
endif()

# `grade` works on one command at a time in a build folder, so each GPU test has its own.
function(add_grading_test name module label)
  set(folder grade)
  if(label MATCHES "gpu$")
    string(REGEX REPLACE "^release_|_again$" "" folder ${name})
  endif()
  cuda_samples_add_python_test(${name} ${label} ${module} ${ARGN}
                               "CUDA_SAMPLES_GRADE_BUILD=${CMAKE_CURRENT_BINARY_DIR}/${folder}")
  set_tests_properties(${name} PROPERTIES RESOURCE_LOCK ${folder} COST 90 TIMEOUT 1800)
endfunction()

set(notebook "${PROJECT_SOURCE_DIR}/docs/course.ipynb")
if(CUDA_SAMPLES_HOST_TESTS AND TARGET vectorAdd)
  add_grading_test(grading.without_a_gpu without_a_gpu grading)
  if(EXISTS "${notebook}")
    add_grading_test(grading.notebook notebook.WithoutAGpu grading)
  endif()
endif()

if(CUDA_SAMPLES_GPU_TESTS AND TARGET deviceQuery)
  set(query "DEVICE_QUERY=$<TARGET_FILE:deviceQuery>")
  set(lessons "CUDA_SAMPLES_GRADE_LESSONS=$<TARGET_FILE_DIR:deviceQuery>")
  get_property(samples GLOBAL PROPERTY CUDA_SAMPLES_BUILT)
  foreach(sample IN LISTS samples)
    if(EXISTS "${PROJECT_SOURCE_DIR}/tests/samples/${sample}/answers.py")
      set(settings EXERCISE=${sample} "${query}" "${lessons}"
                   CUDA_DEVICE_MAX_CONNECTIONS=1)  # A context then starts sooner.
      add_grading_test(gpu.${sample}.exercise each_exercise.Exercise gpu ${settings})
      add_grading_test(gpu.${sample}.exercise_again each_exercise.ExerciseAgain gpu ${settings})
      set_tests_properties(gpu.${sample}.exercise PROPERTIES FIXTURES_SETUP ${sample}_exercise)
      set_tests_properties(gpu.${sample}.exercise_again PROPERTIES
                           FIXTURES_REQUIRED ${sample}_exercise RUN_SERIAL ON COST 0)
      add_grading_test(release_gpu.${sample}.exercise each_exercise.FurtherAnswers release_gpu
                       ${settings})
    endif()
  endforeach()
  add_grading_test(gpu.grading misbehaving gpu "${query}" "${lessons}")
  if(EXISTS "${notebook}")
    add_grading_test(gpu.notebook notebook.OnAGpu gpu "${query}")
  endif()
endif()
