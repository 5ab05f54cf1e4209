// Every result here is a copy or a chain of float additions. Those round alike on the CPU and the
// GPU, so every match is exact.
#include "workloads.h"

#include <algorithm>
#include <random>

#include "helper_compare.h"
#include "helper_cuda.h"

using namespace samples;

namespace {

std::size_t wholeRows(std::size_t count) { return (count + kRowLength - 1) / kRowLength; }

std::vector<std::size_t> pickRows(std::size_t rowCount, std::uint64_t seed) {
  constexpr std::size_t kOneIn = 100;
  std::mt19937_64 random(seed);
  std::vector<std::size_t> rows;
  for (std::size_t first = 0; first < rowCount; first += kOneIn) {
    rows.push_back(first + random() % std::min(kOneIn, rowCount - first));
  }
  return rows;
}

}  // namespace

// Each vector starts a multiple of 512 bytes into the block. Off such a boundary, a warp's access
// to mapped memory would split into two packets.
std::size_t Vectors::blockLength(std::size_t count) { return 3 * wholeRows(count) * kRowLength; }

Vectors::Vectors(float* block, std::size_t length)
    : a(block), b(a + blockLength(length) / 3), sum(b + blockLength(length) / 3), count(length) {}

Variant additionVariant(const Options& options, const std::string& name, const std::string& label,
                        const Vectors& host) {
  const SeededValues a(options.seed, 0);
  const SeededValues b(options.seed, 1);
  fillHost(host.a, host.count, a);
  fillHost(host.b, host.count, b);
  Variant variant(name, label, 2 * host.count * sizeof(float));
  variant.prepare = [=] { poisonHost(host.sum, host.count); };
  variant.check = [=] {
    return compareHost(host.sum, host.count, [&](std::size_t i) { return a(i) + b(i); }, kExact);
  };
  return variant;
}

std::size_t Gather::tableLength(std::size_t size) { return wholeRows(size) * kRowLength; }

Gather::Gather(const Options& options, float* hostTable)
    : values(options.seed, 2),
      table(hostTable),
      length(tableLength(options.size)),
      rows(pickRows(length / kRowLength, options.seed)),
      count(rows.size() * kRowLength),
      rowsOnDevice(rows.size()),
      gathered(count) {
  fillHost(hostTable, length, values);
  checkCudaErrors(
      cudaMemcpy(rowsOnDevice, rows.data(), rows.size() * sizeof rows[0], cudaMemcpyHostToDevice));
}

Variant Gather::variant(const std::string& name, const std::string& label) const {
  Variant variant(name, label, count * sizeof(float));
  variant.prepare = [this] { poisonDevice(gathered.get(), count); };
  variant.check = [this] {
    auto expected = [&](std::size_t i) {
      return values(rows[i / kRowLength] * kRowLength + i % kRowLength);
    };
    return compareDevice(gathered.get(), count, expected, kExact);
  };
  return variant;
}

Reread::Reread(const Options& options, float* hostVector)
    : values(options.seed, 3), vector(hostVector), count(options.size), total(count) {
  fillHost(hostVector, count, values);
}

void Reread::launchPasses(const float* source) const {
  checkCudaErrors(cudaMemsetAsync(total, 0, count * sizeof(float)));
  for (int pass = 0; pass < kPasses; ++pass) launchAdd(total, source, total, count);
}

Variant Reread::variant(const std::string& name, const std::string& label) const {
  Variant variant(name, label, kPasses * count * sizeof(float));
  variant.prepare = [this] { poisonDevice(total.get(), count); };
  variant.check = [this] {
    auto expected = [&](std::size_t i) {
      float sum = 0;
      for (int pass = 0; pass < kPasses; ++pass) sum += values(i);
      return sum;
    };
    return compareDevice(total.get(), count, expected, kExact);
  };
  return variant;
}
