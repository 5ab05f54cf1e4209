# GoogleTest programs for the code that needs no GPU: Common, and the samples' host logic.

option(CUDA_SAMPLES_SANITIZE "Build the host tests with ASan and UBSan" ON)

add_library(host_test_settings INTERFACE)
target_link_libraries(host_test_settings INTERFACE ${cuda_samples_runtime} Threads::Threads
                      ${CMAKE_DL_LIBS})
if(CUDA_SAMPLES_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  # Unoptimised, so that no faulty access is optimised away. It also compiles much sooner.
  target_compile_options(host_test_settings INTERFACE ${sanitizers} -O0 -g1 -U_FORTIFY_SOURCE)
  target_compile_definitions(host_test_settings INTERFACE _GLIBCXX_ASSERTIONS)
  target_link_options(host_test_settings INTERFACE ${sanitizers})
endif()

# Common once more, with those settings.
get_target_property(sources cuda_samples_common SOURCES)
add_library(host_test_common STATIC ${sources})
target_include_directories(host_test_common PUBLIC "${PROJECT_SOURCE_DIR}/Common")
target_include_directories(host_test_common SYSTEM PUBLIC
  "$<TARGET_PROPERTY:cuda_samples_common,INTERFACE_SYSTEM_INCLUDE_DIRECTORIES>")
target_link_libraries(host_test_common PUBLIC host_test_settings)

add_library(host_test_support OBJECT support/child.cpp support/made_up_machine.cpp)
target_include_directories(host_test_support PUBLIC support)
target_link_libraries(host_test_support PUBLIC host_test_settings)
foreach(call cudaDriverGetVersion cudaGetDeviceCount cudaSetDevice cudaGetDevice
             cudaDeviceGetAttribute cudaGetDeviceProperties cudaGetDeviceProperties_v2
             cudaGetDriverEntryPoint cudaGetDriverEntryPointByVersion cudaGetLastError
             cudaMemGetInfo)
  target_link_options(host_test_support INTERFACE "LINKER:--wrap=${call}")
endforeach()

function(add_host_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(host_${name} ${arg_SOURCES})
  target_link_libraries(host_${name} PRIVATE host_test_support ${arg_LIBRARIES})
  set_target_properties(host_${name} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
  gtest_discover_tests(host_${name} TEST_PREFIX host. DISCOVERY_MODE PRE_TEST
                       DISCOVERY_TIMEOUT 60 PROPERTIES LABELS host TIMEOUT 120)
endfunction()

# helper_cuda.h promises to work alone, so this program sees a copy of it and no more of Common.
configure_file("${PROJECT_SOURCE_DIR}/Common/helper_cuda.h" alone/helper_cuda.h COPYONLY)
add_host_test(cuda SOURCES test_cuda.cpp LIBRARIES GTest::gtest_main)
target_include_directories(host_cuda PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/alone")

# The same with the real libraries. Only those that can name a status are linked, and by file,
# because some of CMake's targets for them bring in the driver.
add_host_test(libraries SOURCES libraries/test_statuses.cpp LIBRARIES GTest::gtest_main)
target_include_directories(host_libraries PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/alone")
foreach(library cublas cusparse nvrtc)
  if(CUDA_${library}_LIBRARY AND NOT CUDA_${library}_LIBRARY MATCHES "/stubs/")
    target_link_libraries(host_libraries PRIVATE "${CUDA_${library}_LIBRARY}")
    target_compile_definitions(host_libraries PRIVATE LINKED_${library})
  endif()
endforeach()

cuda_samples_glob(common_tests . test_*.cpp)
list(FILTER common_tests EXCLUDE REGEX "/test_cuda\\.cpp$")
add_host_test(common SOURCES ${common_tests} LIBRARIES host_test_common GTest::gtest_main)
target_precompile_headers(host_common PRIVATE <gtest/gtest.h> <future> <random>)

# Few machines have a locale with a decimal comma installed. Its test skips if none can be made.
set(locales "${CMAKE_CURRENT_BINARY_DIR}/locales")
if(NOT EXISTS "${locales}")
  file(MAKE_DIRECTORY "${locales}")
  execute_process(COMMAND localedef -i de_DE -f ISO-8859-1 "${locales}/de_DE"
                  OUTPUT_QUIET ERROR_QUIET)
endif()
# For every program, since those that share a precompiled header must have the same definitions.
target_compile_definitions(host_test_support INTERFACE "TEST_LOCALES=\"${locales}\"")

# The flags come last, through a library, so that they win over the -O0 above.
add_library(host_test_fast_math INTERFACE)
target_compile_options(host_test_fast_math INTERFACE -O2 -ffast-math)
target_include_directories(host_test_fast_math INTERFACE "${PROJECT_SOURCE_DIR}/Common")
add_host_test(fast_math LIBRARIES host_test_fast_math GTest::gtest_main
  SOURCES fast_math/test_numbers.cpp "${PROJECT_SOURCE_DIR}/Common/helper_text.cpp")

# It has a main of its own, because its workers are the same executable.
cuda_samples_glob(multiprocess_tests multiprocess test_*.cpp)
add_host_test(multiprocess SOURCES ${multiprocess_tests} LIBRARIES host_test_common GTest::gtest)
target_precompile_headers(host_multiprocess REUSE_FROM host_common)

cuda_samples_glob(sample_tests ../samples */host_*.cpp)
if(sample_tests)
  add_host_test(samples SOURCES ${sample_tests} LIBRARIES host_test_common GTest::gtest_main)
  target_include_directories(host_samples PRIVATE "${PROJECT_SOURCE_DIR}/Samples")
  target_precompile_headers(host_samples REUSE_FROM host_common)
endif()
