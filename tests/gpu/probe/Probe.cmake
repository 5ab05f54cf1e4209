# add_probe(<sample>) builds <sample>_probe: a copy of the sample with the hooks of hooks.h added,
# and with every CUDA call passing through calls.cpp on its way.

function(add_probe sample)
  set(here "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  set(work "${CMAKE_CURRENT_BINARY_DIR}/${sample}")
  get_target_property(folder ${sample} CUDA_SAMPLE_DIR)
  get_target_property(sources ${sample} CUDA_SAMPLE_SOURCES)

  set(originals "")
  set(copies "")
  set(probe_sources "")
  foreach(source IN LISTS sources)
    cmake_path(GET source FILENAME name)
    if(EXISTS "${folder}/${name}")
      list(APPEND originals "${source}")
      set(source "${work}/${name}")
      list(APPEND copies "${source}")
    endif()
    list(APPEND probe_sources "${source}")
  endforeach()
  add_custom_command(OUTPUT ${copies}
    COMMAND "${Python3_EXECUTABLE}" -B "${here}/add_hooks.py" "${work}" ${originals}
    DEPENDS "${here}/add_hooks.py" ${originals} VERBATIM)

  # The calls come from the compiled code, so none can be forgotten.
  add_custom_command(OUTPUT "${work}/calls.inc" "${work}/wrap.rsp"
    COMMAND "${Python3_EXECUTABLE}" -B "${here}/list_calls.py" "${CMAKE_NM}" "${work}"
            "$<TARGET_OBJECTS:${sample}>" "$<TARGET_FILE:cuda_samples_common>"
    DEPENDS "${here}/list_calls.py" ${sample} COMMAND_EXPAND_LISTS VERBATIM)

  # The sample's lowest architecture runs on any GPU that it does, and 90 adds the newest paths.
  get_target_property(architectures ${sample} CUDA_ARCHITECTURES)
  string(REGEX MATCH "[0-9]+" lowest "${architectures}")
  cuda_samples_add_variant(${sample}_probe SAMPLE ${sample} ARCHITECTURES ${lowest}-virtual 90-real
    SOURCES ${probe_sources} "${work}/calls.inc" "${here}/calls.cpp")
  target_include_directories(${sample}_probe PRIVATE "${folder}" "${work}")
  target_compile_options(${sample}_probe PRIVATE ${line_numbers})
  target_link_libraries(${sample}_probe PRIVATE probe)
  target_link_options(${sample}_probe PRIVATE "LINKER:@${work}/wrap.rsp")
endfunction()

# Some versions of addr2line misread the file names of DWARF 5.
set(line_numbers "$<$<COMPILE_LANGUAGE:CXX>:-gdwarf-4;-g1>"
                 "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-gdwarf-4;-Xcompiler=-g1>")

# Common again, with line numbers, and the parts of the probe that are alike for every sample.
get_target_property(common_sources cuda_samples_common SOURCES)
list(FILTER common_sources EXCLUDE REGEX "helper_multiprocess")  # Its sample has a copy.
add_library(probe OBJECT ${common_sources} probe/faults.cpp probe/hooks.cpp)
target_include_directories(probe PUBLIC probe)
target_compile_options(probe PRIVATE ${line_numbers})
target_link_libraries(probe PUBLIC CudaSamples::Common)
target_link_options(probe INTERFACE
  "LINKER:--wrap=_ZN7samples7measureERNS_6ReportERKNS_7VariantE")
