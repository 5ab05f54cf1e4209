// Joins an exported lesson's example and its calls.cu into one program, which is linked with
// --wrap=main. It runs the parts that its arguments name, `example` and `calls`. With no argument
// it is the example alone, as a worker that the example starts must be.

#include "application.cuh"

#include <cstdio>
#include <exception>
#include <optional>
#include <string>

namespace {

int callsToSkip = 0;  // Negative once this run of makeCalls has reached its call.
std::optional<std::string> expectedNeed;

// Returns what was wrong with the call, or nothing.
std::string makeCall(int number) {
  callsToSkip = number;
  expectedNeed.reset();
  try {
    makeCalls();
    if (expectedNeed) return "it was not refused";
  } catch (const std::exception& error) {
    std::string reason = error.what();
    auto holds = [&](const std::string& words) { return reason.find(words) != std::string::npos; };
    if (!expectedNeed || !holds(" needs ") || !holds(*expectedNeed)) return reason;
  }
  const cudaError_t status = cudaDeviceSynchronize();
  return status == cudaSuccess ? "" : samples::describeStatus(status);
}

int makeEachCall() {
  samples::checksThrow = true;
  int failed = 0;
  for (int made = 0;; ++made) {
    const std::string problem = makeCall(made);
    if (callsToSkip >= 0) {
      if (!problem.empty()) return samples::printVerdict(EXIT_FAILURE, "the set-up: " + problem);
      std::printf("%d of %d calls failed\n", failed, made);
      return failed == 0 && made > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    if (problem.empty()) {
      std::puts("ok");
    } else {
      ++failed;
      std::printf("FAILED: %s\n", problem.c_str());
      (void)cudaGetLastError();  // Or the next call's launch would report it again.
    }
  }
}

}  // namespace

bool works(const std::string& name) {
  if (callsToSkip-- != 0) return false;
  std::printf("%s: ", name.c_str());
  std::fflush(stdout);  // So that a crash has a name too.
  return true;
}

bool refuses(const std::string& name, const std::string& words) {
  if (!works(name)) return false;
  expectedNeed = words;
  return true;
}

int runExample(int argc, char** argv) asm("__real_main");
int runParts(int argc, char** argv) asm("__wrap_main");

int runParts(int argc, char** argv) {
  if (argc == 1) return runExample(argc, argv);
  int code = EXIT_SUCCESS;
  for (int i = 1; i < argc && code == EXIT_SUCCESS; ++i) {
    code = argv[i] == std::string("example") ? runExample(1, argv) : makeEachCall();
  }
  return code;
}
