# Provides GTest::gtest_main: the installed GoogleTest, or else a download.

find_package(GTest QUIET)
if(NOT GTest_FOUND)
  message(STATUS "GoogleTest is not installed, so it is downloaded")
  include(FetchContent)
  set(INSTALL_GTEST OFF)
  FetchContent_Declare(googletest
    GIT_REPOSITORY https://github.com/google/googletest.git GIT_TAG v1.15.2 GIT_SHALLOW ON)
  FetchContent_MakeAvailable(googletest)
endif()
include(GoogleTest)
