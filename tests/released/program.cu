// A program that follows the user docs of f6df4c5: extending.md, from-nvidia-samples.md and
// building.md. It must keep building and passing as it is.

#include <chrono>
#include <cstddef>
#include <cstdio>
#include <string>
#include <vector>

#include "helper_baselines.h"
#include "helper_bench.h"
#include "helper_compare.h"
#include "helper_cuda.h"
#include "helper_multiprocess.h"
#include "helper_options.h"
#include "helper_owners.h"

using namespace samples;

__global__ void doubleKernel(const float* in, float* out, std::size_t count) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) out[i] = 2 * in[i];
}

static void doubleAll(const float* in, float* out, std::size_t count, cudaStream_t stream) {
  checkRequirement(areAlignedTo(16, in, out), "arrays that are aligned to 16 bytes");
  checkRequirement(in == out || areDisjoint(in, count, out, count), "arrays that do not overlap");
  doubleKernel<<<count / 256 + 1, 256, 0, stream>>>(in, out, count);
  getLastCudaError("doubleKernel");
}

static void useTheHost(std::size_t count) {
  const SeededIntegers threes(1, 0, 3, 3);
  const SignedValues values(1, 1);
  std::vector<float> data(2 * count);
  fillHost(data.data(), data.size(), values);
  checkRequirement(compareHost(data.data(), data.size(), values, Tolerance()).passed(),
                   "its own values");
  forEachRow(2, count, [&](std::size_t row) { data[row] = 7; });
  std::size_t covered = 0;
  auto length = [](std::size_t begin, std::size_t end) { return end - begin; };
  for (const std::size_t slice : resultsOfSlices(count, length)) covered += slice;
  std::printf("%g %zu %g %s\n", data[0] + data[1], covered, sumOnHost(count, threes),
              describeStatus(cudaErrorInvalidValue).c_str());

  const SharedMemory memory(sizeof(int));
  Workers workers(1, std::chrono::seconds(60));
  workers.send(0, 41, memory.descriptor());
  std::printf("The worker says %d\n", workers.receive<int>(0));
  workers.join();
}

static void useTheHarness(Bench& bench, std::size_t count, cudaStream_t stream) {
  const std::size_t bytes = count * sizeof(float);
  const DeviceArray<float> in(count), out(count), scratch(count);
  const SeededValues values(1, 0);
  fillDevice(in.get(), count, values);
  auto twice = [=](std::size_t i) { return 2 * values(i); };
  auto run = [&] { doubleAll(in, out, count, stream); };

  const auto doubles = Problem{{2 * bytes}, {deviceOutput(out.get(), count, twice)}}.in(stream);
  bench.verifyReference("reference", doubles, run);
  checkRequirement(compareDevice(out.get(), count, twice, Tolerance()).passed(),
                   "a right reference");
  bench.verify("checked", doubles, run);
  const auto naive = bench.time("naive", "one float a thread", doubles, run);
  const auto tuned = bench.time("tuned", "the same", doubles.poisoning(scratch.get(), count), run);
  if (tuned.wasTimed()) bench.ratio(tuned, naive);
  bench.rateRatio(naive, tuned);

  const auto output = inPlace(deviceOutput(out.get(), count, twice, Tolerance(1e-6, 0)));
  const auto again = Problem{Work{0, static_cast<double>(count)}, {output}}.resetBy(
      [&] { fillDevice(out.get(), count, values); });
  bench.time("in_place", "it waits for its result", again, [&] {
    doubleAll(out, out, count, stream);
    checkCudaErrors(cudaStreamSynchronize(stream));
  });

  const auto small = doubles.named("_small");
  const auto [first, second] =
      bench.timeInTurn({{"first", "one way", small, run}, {"second", "another", small, run}});
  bench.ladder({first, second});
  bench.ratios(first, {second});

  auto likeCub = [&](const void* memory, std::size_t& needed) {
    needed = 16;
    if (memory != nullptr) run();
  };
  const auto large = doubles.named("_large");
  const std::vector<Form> forms{{"ours", "the last step", large, run},
                                cubForm("library: a stand-in", large, likeCub),
                                copyLimit(large, out.get(), in.get(), count, values)};
  bench.ladderAndRivals(bench.timeAllInTurn(forms), 2);
  bench.verifyAll({forms[0]}, doubles.named("_exact"));
}

int main(int argc, char** argv) {
  if (const Channel* parent = connectToParent()) {
    Descriptor memory;
    parent->send(parent->receive<int>(&memory) + 1);
    waitForDismissal(*parent);
    return 0;
  }

  Options options("mine", "Doubles a vector.", {"Floats", 100'003, 16'777'216});
  int number = 1;
  bool onHost = false;
  std::string file, word;
  options.addInteger("number", "Any number", number, 1, 1024);
  options.addFlag("host", "First use what needs no GPU", onHost);
  options.addFile("file", "Any name", file);
  options.add("word", "WORD", "Any word", [&](const std::string& text) { word = text; });
  options.parseOrExit(argc, argv);
  if (onHost) {
    std::printf("%d %s %s %d\n", number, file.c_str(), word.c_str(), EXIT_WAIVED);
    useTheHost(options.size);
    selectDevice(findCudaDevice(1, argv));
  }

  Bench bench(options);
  requireFeature(cudaDevAttrUnifiedAddressing, options.device, "unified addressing");
  checkRequirement(deviceAttribute(cudaDevAttrWarpSize, options.device) == 32, "warps of 32");
  cudaStream_t stream = nullptr;
  checkCudaErrors(cudaStreamCreate(&stream));
  {
    const TimingEvent start;
    checkCudaErrors(cudaEventRecord(start, stream));
    useTheHarness(bench, options.size, stream);
  }
  checkCudaErrors(cudaStreamDestroy(stream));
  return bench.finish();
}
