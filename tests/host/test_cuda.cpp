#include "helper_cuda.h"  // First, to show that it needs nothing before it.

#include <cuda.h>
#include <cudaTypedefs.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>
#include <vector>

#include "child.h"
#include "expect_text.h"
#include "made_up_machine.h"

enum UnnamedStatus { kNegative = -8 };
enum class ScopedStatus { Success, Failure };

namespace {

// Stand-ins, so that this program needs no library.
enum BlasStatus { kBlasSuccess, kBlasFailure };
const char* cublasGetStatusName(BlasStatus) { return "CUBLAS_STATUS_MADE_UP"; }
enum NvmlStatus { kNvmlFailure = 1 };
const char* nvmlErrorString(NvmlStatus) { return "from NVML"; }
enum FatbinStatus { kFatbinFailure = 1 };
const char* nvFatbinGetErrorString(FatbinStatus) { return "from nvFatbin"; }
enum NvvmStatus { kNvvmFailure = 1 };
const char* nvvmGetErrorString(NvvmStatus) { return "from libNVVM"; }
enum FileStatus { kFileFailure = 1 };
const char* cufileop_status_error(FileStatus) { return "from cuFile"; }

cudaError_t returns(cudaError_t status) { return status; }

// A child that finds its device prints the number that was returned and the one that was selected.
Outcome start(std::vector<const char*> arguments, const MadeUpMachine& madeUp = {}) {
  arguments.insert(arguments.begin(), "program");
  return outcomeOf([&] {
    machine = madeUp;
    const int device = findCudaDevice(static_cast<int>(arguments.size()), arguments.data());
    getLastCudaError("firstKernel");
    std::printf("%d %d", device, machine.currentDevice);
  });
}

MadeUpMachine failingToStart(cudaError_t error, int driverVersion = CUDART_VERSION) {
  MadeUpMachine madeUp;
  madeUp.startUpError = error;
  madeUp.driverVersion = driverVersion;
  return madeUp;
}

TEST(CheckCudaErrors, SuccessIsSilentAndEvaluatesTheCallOnce) {
  const Outcome outcome = runInChild([] {
    int calls = 0;
    checkCudaErrors((++calls, cudaSuccess));
    checkCudaErrors(kBlasSuccess);
    checkCudaErrors(CUDA_SUCCESS);
    checkCudaErrors(0);
    return 10 + calls;
  });
  EXPECT_EQ(outcome, Outcome{11});
}

TEST(CheckCudaErrors, FailureNamesTheCallFileLineAndError) {
  const std::string line = std::to_string(__LINE__ + 1);
  const Outcome outcome = outcomeOf([] { checkCudaErrors(returns(cudaErrorMemoryAllocation)); });
  EXPECT_EQ(outcome, (Outcome{1, "FAILED: returns(cudaErrorMemoryAllocation) at test_cuda.cpp:" +
                                     line + ": cudaErrorMemoryAllocation (out of memory)\n"}));
}

TEST(CheckCudaErrors, TakesTheStatusesOfOtherLibraries) {
  const Outcome blas = outcomeOf([] { checkCudaErrors(kBlasFailure); });
  EXPECT_EQ(blas.code, 1);
  EXPECT_CONTAINS(blas.out, ": CUBLAS_STATUS_MADE_UP\n");
  const Outcome driver = outcomeOf([] { checkCudaErrors(CUDA_ERROR_OUT_OF_MEMORY); });
  EXPECT_EQ(driver.code, 1);  // Not the status, which would read as a waiver.
  EXPECT_CONTAINS(driver.out, ": status 2\n");
}

TEST(DescribeStatus, AsksTheDriverForTheNameOfItsOwn) {
  const Outcome outcome = outcomeOf([] {
    decltype(&cuGetErrorName) getName = [](CUresult status, const char** name) {
      *name = status == CUDA_ERROR_INVALID_CONTEXT ? "CUDA_ERROR_INVALID_CONTEXT" : nullptr;
      return *name == nullptr ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
    };
    machine.driverFunction = reinterpret_cast<void*>(getName);
    std::puts(samples::describeStatus(CUDA_ERROR_INVALID_CONTEXT).c_str());
    std::puts(samples::describeStatus(static_cast<CUresult>(998)).c_str());
  });
  EXPECT_EQ(outcome, (Outcome{0, "CUDA_ERROR_INVALID_CONTEXT\nstatus 998\n"}));
}

void printDeviceFromDriver() {
  FETCH_FROM_DRIVER(cuDeviceGet, 2000);
  CUdevice device = 0;
  checkCudaErrors(cuDeviceGet(&device, 3));
  std::printf("%d", device);
}

TEST(FetchFromDriver, GivesAFunctionThatIsCalledAsUsual) {
  const Outcome outcome = outcomeOf([] {
    PFN_cuDeviceGet_v2000 get = [](CUdevice* device, int ordinal) {
      *device = 10 + ordinal;
      return CUDA_SUCCESS;
    };
    machine.driverFunction = reinterpret_cast<void*>(get);
    printDeviceFromDriver();
  });
  EXPECT_EQ(outcome, (Outcome{0, "13"}));
}

TEST(FetchFromDriver, NamesWhatIsMissing) {
  EXPECT_EQ(outcomeOf(printDeviceFromDriver),
            (Outcome{1, "FAILED: the driver has no cuDeviceGet\n"}));
  const Outcome noDriver = outcomeOf([] {
    machine.driverVersion = 0;
    printDeviceFromDriver();
  });
  EXPECT_EQ(noDriver.code, 1);
  EXPECT_CONTAINS(noDriver.out, "cudaErrorInsufficientDriver");
}

TEST(DescribeStatus, AStatusThatNoLibraryNamesGetsItsNumber) {
  EXPECT_EQ(samples::describeStatus(4), "status 4");
  EXPECT_EQ(samples::describeStatus(4U), "status 4");
  EXPECT_EQ(samples::describeStatus(kNegative), "status -8");
  EXPECT_EQ(samples::describeStatus(ScopedStatus::Failure), "status 1");
  EXPECT_CONTAINS(outcomeOf([] { checkCudaErrors(-1); }).out, ": status -1\n");
}

TEST(DescribeStatus, LibrariesThatMayNotBeInstalledAreAskedToo) {
  EXPECT_EQ(samples::describeStatus(kNvmlFailure), "from NVML");
  EXPECT_EQ(samples::describeStatus(kFatbinFailure), "from nvFatbin");
  EXPECT_EQ(samples::describeStatus(kNvvmFailure), "from libNVVM");
  EXPECT_EQ(samples::describeStatus(kFileFailure), "from cuFile");
}

TEST(CheckCudaErrors, ThreadsThatFailAtOnceGiveOneVerdict) {
  constexpr int kThreads = 8;
  const Outcome outcome = outcomeOf([] {
    // A slow announcement gives every other thread the time to make its own.
    samples::announceStop = [](int code, const std::string& reason) {
      code = samples::printVerdict(code, reason);
      std::this_thread::sleep_for(std::chrono::milliseconds(200));
      return code;
    };
    std::atexit([] { std::puts("exit handlers ran under the other threads"); });
    std::atomic<int> ready = 0;
    std::vector<std::thread> threads(kThreads);
    for (std::thread& thread : threads) {
      thread = std::thread([&] {
        for (++ready; ready < kThreads;) std::this_thread::yield();
        checkCudaErrors(returns(cudaErrorLaunchFailure));
      });
    }
    for (std::thread& thread : threads) thread.join();
  });
  EXPECT_EQ(outcome.code, 1);
  EXPECT_EQ(outcome.err, "");
  EXPECT_CONTAINS(outcome.out, "FAILED: returns(cudaErrorLaunchFailure)");
  EXPECT_EQ(std::count(outcome.out.begin(), outcome.out.end(), '\n'), 1) << outcome;
}

void needMore() { checkRequirement(false, "more"); }

TEST(ChecksThrow, EveryKindOfCheckReachesTheCallersCatchEveryTime) {
  const Outcome outcome = outcomeOf([] {
    samples::checksThrow = true;
    machine.launchError = cudaErrorInvalidConfiguration;
    for (auto* check : {+[] { checkCudaErrors(kBlasFailure); }, +[] { getLastCudaError("kernel"); },
                        needMore, +[] { samples::waive("why"); }}) {
      try {
        check();
      } catch (const std::runtime_error& error) {
        std::printf("%.12s|", error.what());
      }
    }
  });
  EXPECT_EQ(outcome, (Outcome{0, "kBlasFailure|kernel at te|needMore nee|why|"}));
}

TEST(ChecksThrow, AHookThatThrowsCanDoSoTwice) {
  const Outcome outcome = outcomeOf([] {
    samples::announceStop = [](int code, const std::string&) -> int { throw code; };
    for (int turn = 0; turn < 2; ++turn) EXPECT_THROW(samples::fail("no"), int);
    std::printf("done");
  });
  EXPECT_EQ(outcome, (Outcome{0, "done"}));
}

TEST(FindCudaDevice, TakesEverySpelling) {
  EXPECT_EQ(start({}), (Outcome{0, "0 0"}));
  EXPECT_EQ(start({"--device=3"}), (Outcome{0, "3 3"}));
  EXPECT_EQ(start({"-device=2"}), (Outcome{0, "2 2"}));
  EXPECT_EQ(start({"--mine", "--device", "1", "file"}), (Outcome{0, "1 1"}));
  EXPECT_EQ(start({"--device=1", "--device=2"}), (Outcome{0, "2 2"}));
  EXPECT_EQ(start({"--devices=3", "device=3"}), (Outcome{0, "0 0"}));
}

TEST(FindCudaDevice, ABadNumberIsAUsageErrorEvenWithNoDriver) {
  const MadeUpMachine noDriver = failingToStart(cudaErrorInsufficientDriver, 0);
  for (const std::string value : {"", "x", "-1", "1x", "1.0", " 1", "4294967296"}) {
    EXPECT_EQ(start({("--device=" + value).c_str()}, noDriver),
              (Outcome{64, "", "--device takes a device number, not '" + value + "'\n"}));
  }
  EXPECT_EQ(start({"--device"}).code, 64);
}

TEST(FindCudaDevice, ADeviceThatDoesNotExistFails) {
  EXPECT_EQ(start({"--device=4"}),
            (Outcome{1, "FAILED: device 4 does not exist: the last one is device 3\n"}));
}

TEST(StartUp, NoDriverIsWaived) {
  const Outcome expected{2, "WAIVED: no NVIDIA driver is installed\n"};
  EXPECT_EQ(start({}, failingToStart(cudaErrorInsufficientDriver, 0)), expected);
  EXPECT_EQ(start({}, failingToStart(cudaErrorStubLibrary)), expected);
}

TEST(StartUp, AnOldDriverFailsWithBothVersions) {
  const std::string needed =
      std::to_string(CUDART_VERSION / 1000) + "." + std::to_string(CUDART_VERSION / 10 % 100);
  const std::string reason = "the driver is too old: it supports CUDA 11.4 and this binary needs";
  EXPECT_EQ(start({}, failingToStart(cudaErrorInsufficientDriver, 11040)),
            (Outcome{1, "FAILED: " + reason + " CUDA " + needed + "\n"}));
}

TEST(StartUp, NoDeviceIsWaived) {
  const Outcome expected{2, "WAIVED: the driver finds no CUDA device\n"};
  EXPECT_EQ(start({}, failingToStart(cudaErrorNoDevice)), expected);
  MadeUpMachine empty;
  empty.devices = 0;
  EXPECT_EQ(start({}, empty), expected);
}

TEST(StartUp, NoCodeForThisGpuFailsWithTheRebuildCommand) {
  for (const cudaError_t error : {cudaErrorNoKernelImageForDevice, cudaErrorUnsupportedPtxVersion,
                                  cudaErrorInvalidDeviceFunction}) {
    MadeUpMachine madeUp;
    madeUp.launchError = error;
    const Outcome outcome = start({}, madeUp);
    EXPECT_EQ(outcome.code, 1);
    EXPECT_CONTAINS(outcome.out, "FAILED: firstKernel at test_cuda.cpp:");
    EXPECT_CONTAINS(outcome.out, "no code that this GPU can load");
    EXPECT_CONTAINS(outcome.out, "-DCMAKE_CUDA_ARCHITECTURES=native");
    EXPECT_CONTAINS(outcome.out, "needs CUDA 12");
  }
}

TEST(GetLastCudaError, SaysThatTheErrorMayBeAnEarlierOne) {
  MadeUpMachine madeUp;
  madeUp.launchError = cudaErrorMemoryAllocation;
  const Outcome outcome = start({}, madeUp);
  EXPECT_EQ(outcome.code, 1);
  EXPECT_CONTAINS(outcome.out, "FAILED: firstKernel at test_cuda.cpp:");
  EXPECT_CONTAINS(outcome.out, "can also be the error of an earlier call");
}

void takeFours(const float* a, const char* b) {
  checkRequirement(samples::areAlignedTo(16, a, b), "aligned arrays");
}

TEST(AreDisjoint, ArraysMayTouchButShareNoByte) {
  const float floats[8]{};
  EXPECT_TRUE(samples::areDisjoint(floats, 4, floats + 4, 4));
  EXPECT_TRUE(samples::areDisjoint(floats + 4, 4, floats, 4));
  EXPECT_FALSE(samples::areDisjoint(floats, 5, floats + 4, 4));
  EXPECT_FALSE(samples::areDisjoint(floats + 4, 4, floats, 5));
  EXPECT_FALSE(samples::areDisjoint(floats, 8, floats + 2, 1));
  EXPECT_TRUE(samples::areDisjoint(floats, 8, floats + 2, 0));
  EXPECT_TRUE(samples::areDisjoint(floats + 2, 0, floats, 8));
  const char* bytes = reinterpret_cast<const char*>(floats);
  EXPECT_FALSE(samples::areDisjoint(floats, 2, bytes + 7, 1));
  EXPECT_TRUE(samples::areDisjoint(bytes, 8, floats + 2, 1));
}

TEST(CheckRequirement, NamesTheFunctionAndItsNeed) {
  alignas(16) static float floats[8];
  alignas(16) static char bytes[32];
  EXPECT_EQ(outcomeOf([] { takeFours(floats + 4, bytes + 16); }), Outcome{0});
  const Outcome refused{1, "FAILED: takeFours needs aligned arrays\n"};
  EXPECT_EQ(outcomeOf([] { takeFours(floats + 2, bytes); }), refused);
  EXPECT_EQ(outcomeOf([] { takeFours(floats, bytes + 1); }), refused);
}

TEST(StartUp, ABrokenDriverOrABusyDeviceIsNoWaiver) {
  const Outcome broken = start({}, failingToStart(cudaErrorSystemDriverMismatch));
  EXPECT_EQ(broken.code, 1);
  EXPECT_CONTAINS(broken.out, "FAILED: cudaGetDeviceCount at ");
  EXPECT_CONTAINS(broken.out, "cudaErrorSystemDriverMismatch");

  MadeUpMachine madeUp;
  madeUp.selectionError = cudaErrorDevicesUnavailable;
  const Outcome busy = start({}, madeUp);
  EXPECT_EQ(busy.code, 1);
  EXPECT_CONTAINS(busy.out, "FAILED: cudaSetDevice(device) at ");
}

TEST(RequireFeature, WaivesByNameUnlessStrict) {
  auto require = [](int attribute, const char* strict) {
    return outcomeOf([=] {
      machine.everyAttribute = attribute;
      setenv("CUDA_SAMPLES_STRICT", strict, 1);
      samples::requireFeature(cudaDevAttrManagedMemory, 0, "managed memory");
    });
  };
  const std::string reason = ": this device does not support managed memory\n";
  EXPECT_EQ(require(1, "1"), Outcome{0});
  for (const char* off : {"", "0", "false", "False", "FALSE", "no", "No", "off", "OFF"}) {
    EXPECT_EQ(require(0, off), (Outcome{2, "WAIVED" + reason})) << off;
  }
  for (const char* on : {"1", "true", "yes", "ON", "nonsense"}) {
    EXPECT_EQ(require(0, on), (Outcome{1, "FAILED" + reason})) << on;
  }
}

}  // namespace
