# The targets behind the `run` and `benchmark` presets.

function(_cuda_samples_add_run_target target results_dir)
  list(TRANSFORM ARGN REPLACE "(.+)" "$<TARGET_FILE:\\1>" OUTPUT_VARIABLE programs)
  list(JOIN programs "$<SEMICOLON>" programs)
  add_custom_target(${target}
    COMMAND "${CMAKE_COMMAND}" "-DPROGRAMS=${programs}" "-DRESULTS_DIR=${results_dir}"
            -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/RunPrograms.cmake"
    COMMENT "Running the samples" USES_TERMINAL VERBATIM)
  if(ARGN)
    add_dependencies(${target} ${ARGN})
  endif()
endfunction()

get_property(samples GLOBAL PROPERTY CUDA_SAMPLES_BUILT)
get_property(extras GLOBAL PROPERTY CUDA_SAMPLES_EXTRA_BENCHMARKS)
_cuda_samples_add_run_target(cuda_samples_run "" ${samples})
_cuda_samples_add_run_target(cuda_samples_benchmark "${PROJECT_BINARY_DIR}/results"
                             ${samples} ${extras})
