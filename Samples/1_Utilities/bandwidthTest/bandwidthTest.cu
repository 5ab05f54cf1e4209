// How fast can data reach the GPU?
//
// The host and the GPU are connected by a link, which is PCIe or, on some machines, NVLink. A copy
// engine is a unit of the GPU that moves bytes across that link without using the SMs.
//
// Ordinary host memory is pageable: the operating system may move its pages, or swap them to disk,
// at any time. On most systems, a copy engine can use only pinned (or page-locked) memory, whose
// pages must stay where they are. So a copy from pageable memory has an extra stage, in which the
// CPU copies each piece into a pinned buffer that the driver owns:
//
//   pinned     host memory ------------------------------- link ---> GPU memory
//   pageable   host memory --- CPU ---> driver's buffer --- link ---> GPU memory
//
// Every copy also has a fixed cost of some microseconds, however short it is.
//
// The rule: copy from pinned memory, in pieces of several megabytes.

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>

#include "helper_cuda.h"

// Write-combined memory is pinned memory that bypasses the CPU's caches. That can speed up a copy
// to the GPU, but the CPU reads such memory very slowly.
enum class Memory { Pageable, Pinned, WriteCombined };

// cudaHostAlloc allocates pinned host memory, and cudaFreeHost frees it. Pinning takes far longer
// than a copy, so allocate a buffer once and reuse it. Pin only what you need, because the
// operating system cannot use that memory for anything else.
std::uint8_t* allocateOnHost(std::size_t bytes, Memory memory) {
  if (memory == Memory::Pageable) return new std::uint8_t[bytes];
  const unsigned flags =
      memory == Memory::Pinned ? cudaHostAllocDefault : cudaHostAllocWriteCombined;
  std::uint8_t* buffer = nullptr;
  checkCudaErrors(cudaHostAlloc(&buffer, bytes, flags));
  return buffer;
}

void freeOnHost(std::uint8_t* buffer, Memory memory) {
  if (memory == Memory::Pageable) {
    delete[] buffer;
  } else {
    checkCudaErrors(cudaFreeHost(buffer));
  }
}

// A stream is a queue of GPU work, which the GPU carries out in order. vectorAdd used the default
// stream, which always exists: pass nullptr as `stream` to use it. The next lesson, simpleStreams,
// shows how to create more.
//
// With pinned memory, cudaMemcpyAsync only puts the copy into the stream, and returns at once. With
// pageable memory, it may not return until the CPU has done its part of the copy. cudaMemcpyDefault
// tells CUDA to work out the direction from the two addresses.
void startCopy(void* to, const void* from, std::size_t bytes, cudaStream_t stream) {
  checkCudaErrors(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
}

// Waits until all the work in the stream has finished. If you time a copy with the CPU's clock,
// call this before you stop the clock. Otherwise you time only the queueing, and the rate that you
// compute is impossibly high.
void finishCopy(cudaStream_t stream) { checkCudaErrors(cudaStreamSynchronize(stream)); }

// ---- Checking and timing ----

#include "helper_bench.h"
#include "request.h"
#include "rows.h"

using namespace samples;

namespace {

// Times one direction at each size, on the current device. `names` go with `sizes`.
std::vector<Timed> timeCopies(Bench& bench, Direction direction, Memory memory, bool hostClock,
                              const std::vector<std::size_t>& sizes,
                              const std::vector<std::string>& names) {
  const std::size_t largest = sizes.back();
  const bool usesHost = direction.usesHost();
  requireMemory(usesHost ? largest : 0, usesHost ? largest : 2 * largest);
  const DeviceArray<std::uint8_t> device(largest), second(usesHost ? 1 : largest);
  std::uint8_t* host = allocateOnHost(usesHost ? largest : 1, memory);
  std::uint8_t* from = direction.fromHost ? host : device.get();
  std::uint8_t* to = direction.toHost ? host : direction.fromHost ? device.get() : second.get();

  // The destination is filled with 255 first. No source byte is 255, so a byte that is not copied
  // fails the check.
  const SeededIntegers values(bench.options.seed, 0, 0, 254);
  if (direction.fromHost) {
    // One thread writes the input. On some hosts, data that is spread over the caches of many CPU
    // cores is copied at half the speed.
    for (std::size_t i = 0; i < largest; ++i) from[i] = values(i);
  } else {
    fillDevice(from, largest, values);
  }

  // The GPU's clock would miss the CPU's part of a pageable copy.
  const bool onHostClock = hostClock || (usesHost && memory == Memory::Pageable);
  const Stream stream;
  std::vector<Timed> results;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    const std::size_t size = sizes[i];
    Problem problem{
        {usesHost ? size : 2 * size},  // Within the GPU, a byte is read and written.
        {direction.toHost ? hostOutput(to, size, values) : deviceOutput(to, size, values)}};
    if (!onHostClock) problem.timedStream = stream;
    const char* kind = !usesHost ? "" : memory == Memory::Pageable ? ", pageable" : ", pinned";
    problem.suffix = names[i].substr(std::strlen(direction.name));
    results.push_back(bench.time(direction.name, formatCount(size) + " bytes" + kind, problem, [&] {
      startCopy(to, from, size, stream);
      if (onHostClock) finishCopy(stream);
    }));
  }
  freeOnHost(host, memory);
  return results;
}

std::vector<Direction> directionsOf(const Request& request) {
  std::vector<Direction> directions;
  if (request.htod) directions.push_back(kHtod);
  if (request.dtoh) directions.push_back(kDtoh);
  if (request.dtod) directions.push_back(kDtod);
  return directions;
}

Memory memoryOf(const Request& request) {
  if (request.memory == "pageable") return Memory::Pageable;
  return request.writeCombined ? Memory::WriteCombined : Memory::Pinned;
}

std::vector<std::string> namesOf(Direction direction, const std::vector<std::size_t>& sizes,
                                 bool withSize, const std::string& suffix = "") {
  std::vector<std::string> names;
  names.reserve(sizes.size());
  for (const std::size_t size : sizes) {
    names.push_back(direction.name + (withSize ? "_" + std::to_string(size) : "") + suffix);
  }
  return names;
}

// Adds two GPUs' rates. Each time becomes what all the bytes would take at the sum of the rates.
void addRates(Timed& sum, const Timed& next) {
  sum.repeats = std::min(sum.repeats, next.repeats);
  for (const auto time : {&Timed::minimum, &Timed::median, &Timed::maximum}) {
    const double rate =
        static_cast<double>(sum.bytes) / sum.*time + static_cast<double>(next.bytes) / next.*time;
    sum.*time = static_cast<double>(sum.bytes + next.bytes) / rate;
  }
  sum.bytes += next.bytes;
}

// The cache is emptied before each copy, so the reads do come from memory.
void noteIfCached(Bench& bench, std::size_t size) {
  const std::size_t cache = deviceAttribute(cudaDevAttrL2CacheSize, bench.options.device);
  if (size > cache) return;
  bench.note("A copy of " + formatBytes(size) + " fits in this GPU's L2 cache of " +
             formatBytes(cache) +
             ", so it can end before its writes reach memory. For the memory's own rate, copy a "
             "gigabyte with --size.");
}

void listDevices(const Bench& bench, int first, int count) {
  for (int device = first; device < first + count; ++device) {
    cudaDeviceProp properties{};
    checkCudaErrors(cudaGetDeviceProperties(&properties, device));
    bench.print(" Device " + std::to_string(device) + ": " + properties.name + "\n");
  }
}

// Prints the rates in the formats that existing scripts read.
void answer(Bench& bench, Options& options, const Request& request) {
  bench.hideTable();
  const int devices = request.everyDevice ? countDevices() : 1;
  const bool several = request.mode != "quick";
  for (const Direction direction : directionsOf(request)) {
    std::vector<Timed> totals;
    for (int turn = 0; turn < devices; ++turn) {
      if (request.everyDevice) selectDevice(options.device = turn);
      const std::string suffix = request.everyDevice ? "_gpu" + std::to_string(turn) : "";
      const auto results =
          timeCopies(bench, direction, memoryOf(request), request.hostClock, request.sizes,
                     namesOf(direction, request.sizes, several, suffix));
      for (std::size_t i = 0; i < totals.size(); ++i) addRates(totals[i], results[i]);
      if (turn == 0) totals = results;
    }
    bench.print(heading(request, direction, devices));
    const auto names = namesOf(direction, request.sizes, several);
    for (std::size_t i = 0; i < totals.size(); ++i) {
      if (!totals[i].wasTimed()) continue;
      totals[i].name = names[i];
      if (request.everyDevice) bench.addMeasurement(totals[i]);
      bench.print(row(request, direction, request.sizes[i], totals[i], devices));
    }
    if (!direction.usesHost()) noteIfCached(bench, request.sizes.back());
  }
  bench.print("\n");
}

// Prints the lesson's tables: pinned against pageable memory, and short copies against long ones.
void teach(Bench& bench, const Request& request) {
  const std::size_t size = bench.options.size;
  std::vector<std::size_t> shorter = sweep();
  shorter.erase(std::lower_bound(shorter.begin(), shorter.end(), size), shorter.end());
  for (const Direction direction : directionsOf(request)) {
    auto time = [&](Memory memory, const std::vector<std::size_t>& sizes, bool withSize,
                    const char* suffix) {
      return timeCopies(bench, direction, memory, request.hostClock, sizes,
                        namesOf(direction, sizes, withSize, suffix));
    };
    bench.section(direction.title);
    const Timed pinned = time(Memory::Pinned, {size}, false, "")[0];
    if (!direction.usesHost()) {
      noteIfCached(bench, size);
      continue;
    }
    const Timed pageable = time(Memory::Pageable, {size}, false, "_pageable")[0];
    bench.ratio(pinned, pageable, pinned.name + "_vs_pageable");
    if (!direction.fromHost || shorter.empty()) continue;

    bench.section("Shorter copies from host to device");
    std::size_t enough = size;
    bool complete = pinned.wasTimed();
    for (const Timed& copy : time(Memory::Pinned, shorter, true, "")) {
      complete = complete && copy.wasTimed();
      if (copy.rate() >= 0.9 * pinned.rate()) enough = std::min(enough, copy.bytes);
    }
    if (!complete) continue;
    bench.observe("bytes_to_fill_the_link", static_cast<double>(enough),
                  "The first to reach 90% of htod's rate: " + formatCount(enough) + " bytes.");
  }
}

}  // namespace

int main(int argc, char** argv) {
  Options options(
      "bandwidthTest",
      "How fast can data reach the GPU? With --benchmark, it compares kinds of memory and sizes.",
      {"Bytes in a copy, in quick mode", 32'000'000, 32'000'000});
  const Request request(options, {argv + std::min(argc, 1), argv + argc});

  Bench bench(options, {"Result = PASS", "Result = FAIL"});
  listDevices(bench, options.device, request.everyDevice ? countDevices() : 1);
  for (const std::string& sentence : request.optionsWithoutEffect(options)) bench.note(sentence);
  const bool asksForRows = request.csv || request.everyDevice || request.mode != "quick" ||
                           memoryOf(request) != Memory::Pinned;
  if (options.benchmark && !asksForRows) {
    teach(bench, request);
  } else {
    answer(bench, options, request);
  }
  return bench.finish();
}
