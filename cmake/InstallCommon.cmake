# Installs Common's headers and library, and the files behind find_package(CudaSamples).

include(CMakePackageConfigHelpers)

set(headers_destination "${CMAKE_INSTALL_INCLUDEDIR}/CudaSamples")
set(package_destination "${CMAKE_INSTALL_LIBDIR}/cmake/CudaSamples")
set(package_files "${PROJECT_BINARY_DIR}/package_files")

cuda_samples_glob(headers "${PROJECT_SOURCE_DIR}/Common" helper_*.h helper_*.cuh)
install(FILES ${headers} DESTINATION "${headers_destination}" COMPONENT Development)
install(TARGETS cuda_samples_common EXPORT CudaSamplesTargets
        ARCHIVE COMPONENT Development INCLUDES DESTINATION "${headers_destination}")
install(EXPORT CudaSamplesTargets NAMESPACE CudaSamples:: DESTINATION "${package_destination}"
        COMPONENT Development)

configure_file("${CMAKE_CURRENT_LIST_DIR}/package/CudaSamplesConfig.cmake.in"
               "${package_files}/CudaSamplesConfig.cmake" @ONLY)
write_basic_package_version_file("${package_files}/CudaSamplesConfigVersion.cmake"
                                 COMPATIBILITY AnyNewerVersion)
install(FILES "${package_files}/CudaSamplesConfig.cmake"
              "${package_files}/CudaSamplesConfigVersion.cmake"
              "${CMAKE_CURRENT_LIST_DIR}/CommonNeeds.cmake"
        DESTINATION "${package_destination}" COMPONENT Development)
