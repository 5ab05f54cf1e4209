# The archive that `cpack` makes: the same files as `cmake --install`.

install(FILES LICENSE TYPE DOC)

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_NAME verified-cuda-samples)
string(TOLOWER "${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}" CPACK_SYSTEM_NAME)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/\\.git/" "^${PROJECT_SOURCE_DIR}/build/" "^${PROJECT_BINARY_DIR}/")
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
