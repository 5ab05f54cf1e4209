# Tests of the samples as programs. Those in no_gpu/ make up the machine, so they run anywhere.

include("${PROJECT_SOURCE_DIR}/cmake/PythonTests.cmake")
include(probe/Probe.cmake)

# The tests know each sample's sizes and outputs, so they cover those that have an entry here.
set(tested simpleZeroCopy simpleAWBarrier UnifiedMemoryStreams graphMemoryNodes
           streamOrderedAllocationIPC)
foreach(sample IN LISTS tested)
  if(TARGET ${sample})
    add_probe(${sample})
    foreach(architecture 75 80)
      cuda_samples_add_variant(${sample}_ptx${architecture} SAMPLE ${sample}
                               ARCHITECTURES ${architecture}-virtual)
    endforeach()
  endif()
endforeach()
if(TARGET simpleAWBarrier)
  cuda_samples_add_variant(simpleAWBarrier_sass75 SAMPLE simpleAWBarrier ARCHITECTURES 75-real)
endif()

set(settings "CUDA_SAMPLES_BUILD=${PROJECT_BINARY_DIR}" "PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}")
cuda_samples_add_python_tests(gpu ${settings})
get_property(tests DIRECTORY PROPERTY TESTS)
set_tests_properties(${tests} PROPERTIES SKIP_REGULAR_EXPRESSION "skipped 'there is no GPU'")
add_subdirectory(no_gpu)
