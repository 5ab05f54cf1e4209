// The statuses of whichever libraries this toolkit has, with all their headers in view at once.
#include "helper_cuda.h"  // First: it must find functions that are declared after it.

#include <gtest/gtest.h>

#if __has_include(<cublas_v2.h>)
#include <cublas_v2.h>
#endif
#if __has_include(<cufft.h>)
#include <cufft.h>
#endif
#if __has_include(<curand.h>)
#include <curand.h>
#endif
#if __has_include(<cusolver_common.h>)
#include <cusolver_common.h>
#endif
#if __has_include(<cusparse.h>)
#include <cusparse.h>
#endif
#if __has_include(<nvrtc.h>)
#include <nvrtc.h>
#endif

TEST(LibraryStatus, IsNeverGivenAnothersName) {
  using samples::describeStatus;
  EXPECT_EQ(describeStatus(3), "status 3");
#if __has_include(<cublas_v2.h>) && defined(LINKED_cublas)
  EXPECT_EQ(describeStatus(CUBLAS_STATUS_INVALID_VALUE), "CUBLAS_STATUS_INVALID_VALUE");
#endif
#if __has_include(<cufft.h>)
  EXPECT_EQ(describeStatus(CUFFT_INVALID_VALUE), "status 4");
#endif
#if __has_include(<curand.h>)
  EXPECT_EQ(describeStatus(CURAND_STATUS_NOT_INITIALIZED), "status 101");
#endif
#if __has_include(<cusolver_common.h>)
  EXPECT_EQ(describeStatus(CUSOLVER_STATUS_INVALID_VALUE), "status 3");
#endif
#if __has_include(<cusparse.h>) && defined(LINKED_cusparse)
  EXPECT_EQ(describeStatus(CUSPARSE_STATUS_INVALID_VALUE), "CUSPARSE_STATUS_INVALID_VALUE");
#endif
#if __has_include(<nvrtc.h>) && defined(LINKED_nvrtc)
  EXPECT_EQ(describeStatus(NVRTC_ERROR_COMPILATION), "NVRTC_ERROR_COMPILATION");
#endif
}
