# Finds the parts of the toolkit that every sample needs. Package managers may put each in a prefix
# of its own, where nvcc does not look. An exported sample has a copy of this file.

# The prefixes that the user has named.
function(cuda_samples_named_prefixes result)
  cmake_path(CONVERT "$ENV{CUDAToolkit_ROOT}" TO_CMAKE_PATH_LIST roots)
  cmake_path(CONVERT "$ENV{CMAKE_PREFIX_PATH}" TO_CMAKE_PATH_LIST prefixes)
  set(${result} ${CUDAToolkit_ROOT} ${roots} ${CMAKE_PREFIX_PATH} ${prefixes} PARENT_SCOPE)
endfunction()

# The folders of one kind, include or lib, in each of these prefixes.
function(cuda_samples_folders_in result kind)
  set(folders "")
  foreach(prefix IN LISTS ARGN)
    foreach(base "${prefix}" "${prefix}/targets/${CMAKE_SYSTEM_PROCESSOR}-linux"
                 "${prefix}/targets/sbsa-linux")
      list(APPEND folders "${base}/${kind}" "${base}/${kind}64" "${base}/${kind}/cccl")
    endforeach()
  endforeach()
  set(${result} "${folders}" PARENT_SCOPE)
endfunction()

# The first of the folders that has the file, or nothing.
function(cuda_samples_folder_with result file)
  set(${result} "" PARENT_SCOPE)
  foreach(folder IN LISTS ARGN)
    if(EXISTS "${folder}/${file}")
      set(${result} "${folder}" PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

# The folders that follow an option, such as -I, in a command line.
function(cuda_samples_folders_after result option text)
  set(quoted "[^\"\n]+\"")
  set(apart "( (${option})[ =]*|\"(${option})\" +)(\"${quoted}|[^ \"\n]+)")
  string(REGEX MATCHALL "\"(${option})${quoted}|${apart}" folders " ${text}")
  list(TRANSFORM folders REPLACE "\"" "")
  list(TRANSFORM folders REPLACE "^ ?(${option})[ =]*(.*)" "\\2")
  set(${result} "${folders}" PARENT_SCOPE)
endfunction()

# Adds the piece's folder to cuda_samples_<kind>_folders and, if nvcc does not know it, to `flags`.
macro(_cuda_samples_find_piece kind file name)
  cuda_samples_folder_with(folder "${file}" ${known_${kind}})
  if(folder STREQUAL "")
    cuda_samples_folders_in(candidates ${kind} ${prefixes})
    cuda_samples_folder_with(folder "${file}" ${candidates})
    if(folder STREQUAL "")
      message(FATAL_ERROR
        "The toolkit of ${nvcc} lacks ${name}: ${file} was not found. Install that package, and if "
        "it has a prefix of its own, add that to CMAKE_PREFIX_PATH.")
    endif()
    message(STATUS "${file}: in ${folder}")
    string(APPEND flags " ${option_${kind}}\"${folder}\"")
    list(APPEND known_${kind} "${folder}")
    list(APPEND cuda_samples_${kind}_apart "${folder}")
  endif()
  list(APPEND cuda_samples_${kind}_folders "${folder}")
endmacro()

# CCCL refuses a runtime of another minor version from CUDA 13 on.
function(_cuda_samples_check_runtime nvcc settings folder)
  file(STRINGS "${folder}/cuda_runtime_api.h" line REGEX "^#define +CUDART_VERSION +[0-9]+")
  string(REGEX MATCH "[0-9]+" number "${line}")
  if(NOT number OR NOT settings MATCHES "VER_MAJOR__=([0-9]+) -D__CUDACC_VER_MINOR__=([0-9]+)")
    return()
  endif()
  math(EXPR major "${number} / 1000")
  math(EXPR minor "${number} % 1000 / 10")
  if(NOT major EQUAL CMAKE_MATCH_1 OR (major GREATER 12 AND NOT minor EQUAL CMAKE_MATCH_2))
    message(FATAL_ERROR
      "${nvcc} is CUDA ${CMAKE_MATCH_1}.${CMAKE_MATCH_2}, but the runtime in ${folder} is CUDA "
      "${major}.${minor}. Install both in one version, or name the other nvcc in CUDACXX.")
  endif()
endfunction()

# Enabling CUDA would answer a system that is too new for the toolkit with pages of output.
function(_cuda_samples_check_system nvcc flags)
  if(EXISTS "${CMAKE_PLATFORM_INFO_DIR}/CMakeCUDACompiler.cmake")
    return()  # An earlier configure has enabled it.
  endif()
  set(host $ENV{CUDAHOSTCXX} ${CMAKE_CUDA_HOST_COMPILER})  # CMake takes the first of these.
  list(SUBLIST host 0 1 host)
  list(TRANSFORM host PREPEND "-ccbin=")
  separate_arguments(flags UNIX_COMMAND "${CMAKE_CUDA_COMPILER_ARG1} ${flags}")
  file(WRITE "${CMAKE_PLATFORM_INFO_DIR}/empty.cu" "")
  execute_process(COMMAND "${nvcc}" ${host} ${flags} --ptx empty.cu
                  WORKING_DIRECTORY "${CMAKE_PLATFORM_INFO_DIR}"
                  OUTPUT_VARIABLE said ERROR_VARIABLE said RESULT_VARIABLE status)
  string(REGEX REPLACE " *[.!] +The nvcc flag[^\n]*" "" said "${said}")  # It advises a risk.
  if(status EQUAL 0)
    return()
  elseif(said MATCHES "unsupported (GNU|clang) version![^\n]*")
    message(FATAL_ERROR
      "${nvcc} does not support this host compiler: ${CMAKE_MATCH_0}. Install a version that it "
      "supports, and name it in both CXX and CUDAHOSTCXX, in a new build folder. Or install a "
      "newer CUDA Toolkit.")
  elseif(said MATCHES "[^\n]*/(bits|sys|c\\+\\+)/[^\n]*\\([0-9]+\\): error[^\n]*")
    message(FATAL_ERROR
      "The system's C or C++ library is too new for ${nvcc}, which cannot compile its headers. "
      "Install a newer CUDA Toolkit: glibc 2.41 needs CUDA 13.0, and glibc 2.42 a later one. Or "
      "take CUDA from conda-forge, whose compiler brings headers of its own. The first error is:\n"
      " ${CMAKE_MATCH_0}")
  endif()
endfunction()

# cuda_samples_gather_toolkit(<nvcc>)
#
# Call it between enabling CXX and enabling CUDA, which compiles and links a program. It sets
# cuda_samples_include_folders and cuda_samples_lib_folders to where the pieces are, and
# cuda_samples_include_apart and cuda_samples_lib_apart to those that nvcc had to be told.
function(cuda_samples_gather_toolkit nvcc)
  if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR CMAKE_CROSSCOMPILING)
    return()
  endif()
  if(NOT DEFINED CMAKE_CUDA_FLAGS)
    set(CMAKE_CUDA_FLAGS "$ENV{CUDAFLAGS} ${CMAKE_CUDA_FLAGS_INIT}")
  endif()
  separate_arguments(given UNIX_COMMAND "${CMAKE_CUDA_COMPILER_ARG1} ${CMAKE_CUDA_FLAGS}")
  execute_process(COMMAND "${nvcc}" -ccbin "${CMAKE_CXX_COMPILER}" ${given} --dryrun any.cu
                  OUTPUT_VARIABLE settings ERROR_VARIABLE settings RESULT_VARIABLE status)
  if(NOT status EQUAL 0 OR NOT settings MATCHES " _HERE_=([^\n]+)")
    return()  # Enabling CUDA will show what is wrong.
  endif()
  cuda_samples_named_prefixes(prefixes)
  list(PREPEND prefixes "${CMAKE_MATCH_1}/..")  # pip's nvcc looks in lib64, and is beside lib.
  cuda_samples_folders_after(known_include "-I|-isystem" "${settings}")
  cuda_samples_folders_after(known_lib "-L" "${settings}")
  list(APPEND known_include ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
  list(APPEND known_lib ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES})

  set(option_include "-isystem ")
  set(option_lib "-L")
  set(flags "")
  _cuda_samples_find_piece(include cuda_runtime_api.h "the runtime (cuda-cudart-dev)")
  _cuda_samples_check_runtime("${nvcc}" "${settings}" "${folder}")
  _cuda_samples_find_piece(include crt/host_config.h "the compiler's headers (cuda-crt)")
  _cuda_samples_find_piece(include nv/target "CCCL (cuda-cccl)")
  _cuda_samples_find_piece(include cub/cub.cuh "CCCL (cuda-cccl)")
  _cuda_samples_find_piece(lib libcudart_static.a "the static runtime (cuda-cudart-static)")
  _cuda_samples_find_piece(lib libcudadevrt.a "the device runtime (cuda-cudart-dev)")
  _cuda_samples_check_system("${nvcc}" "${CMAKE_CUDA_FLAGS}${flags}")

  if(flags)
    set(CMAKE_CUDA_FLAGS "${CMAKE_CUDA_FLAGS}" CACHE STRING "Flags for nvcc")
    set(CMAKE_CUDA_FLAGS "${CMAKE_CUDA_FLAGS}${flags}" PARENT_SCOPE)
  endif()
  foreach(name include_folders include_apart lib_folders lib_apart)
    list(REMOVE_DUPLICATES cuda_samples_${name})
    set(cuda_samples_${name} "${cuda_samples_${name}}" PARENT_SCOPE)
  endforeach()
endfunction()
