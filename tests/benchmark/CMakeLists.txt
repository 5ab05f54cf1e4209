# ../samples/<sample>/benchmark_<library>.cu becomes the program <sample>_<library>. It times the
# sample's lesson beside a toolkit library that the sample itself does not link. It includes the
# lesson as "lesson.cuh", which is the sample's .cu cut at its line, as a reader would copy it. A
# second lesson, such as ring.cu, is "ring_lesson.cuh".

function(add_library_benchmark sample source)
  string(REGEX REPLACE ".*benchmark_(.*)\\.cu$" "\\1" library "${source}")
  set(target ${sample}_${library})
  cuda_samples_prepare_library(missing ${library})
  if(missing)
    message(STATUS "${target}: left out: ${missing} could not be found")
    return()
  endif()
  get_target_property(folder ${sample} CUDA_SAMPLE_DIR)
  cuda_samples_glob(files "${folder}" *.cu)
  foreach(file IN LISTS files)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
    file(READ "${file}" lesson)
    string(FIND "${lesson}" "// ---- Checking and timing ----" line)
    string(SUBSTRING "${lesson}" 0 ${line} lesson)
    cmake_path(GET file STEM stem)
    string(REGEX REPLACE "^${sample}_" "" header "${stem}_lesson.cuh")
    file(CONFIGURE OUTPUT ${target}/${header} CONTENT "@lesson@" @ONLY)
  endforeach()

  cuda_samples_add_variant(${target} SAMPLE ${sample} SOURCES "${source}")
  target_include_directories(${target} SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/${target}")
  target_link_libraries(${target} PRIVATE CUDA::${library})
  set_property(GLOBAL APPEND PROPERTY CUDA_SAMPLES_EXTRA_BENCHMARKS ${target})
  add_test(NAME ${target} COMMAND ${target})
  set_tests_properties(${target} PROPERTIES LABELS gpu SKIP_RETURN_CODE 2 TIMEOUT 300
                       RESOURCE_LOCK plain_run)
endfunction()

get_property(samples GLOBAL PROPERTY CUDA_SAMPLES_BUILT)
foreach(sample IN LISTS samples)
  cuda_samples_glob(sources ../samples/${sample} benchmark_*.cu)
  foreach(source IN LISTS sources)
    add_library_benchmark(${sample} "${source}")
  endforeach()
endforeach()
