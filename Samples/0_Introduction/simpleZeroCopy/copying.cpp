#include "copying.h"

#include <algorithm>
#include <vector>

#include "helper_compare.h"
#include "helper_cuda.h"
#include "helper_data.h"
#include "helper_owners.h"
#include "helper_timing.h"

using namespace samples;

namespace {

void copy(float* to, const float* from, std::size_t count, cudaStream_t stream = nullptr) {
  checkCudaErrors(cudaMemcpyAsync(to, from, count * sizeof(float), cudaMemcpyDefault, stream));
}

// For a variant that passes through device memory, where an earlier run's data could hide a copy
// that is missing.
void alsoPoison(Variant& variant, float* onDevice, std::size_t count) {
  variant.prepare = [=, prepare = variant.prepare] {
    prepare();
    poisonDevice(onDevice, count);
  };
}

// With several chunks, one chunk's sum goes out while the next one's inputs come in.
void addByCopying(Report& report, const std::string& name, const std::string& label,
                  const Vectors& host, const Vectors& device, std::size_t chunkLength) {
  const Stream inbound;
  const Stream outbound;
  const Event arrived;
  Variant variant = additionVariant(report.options, name, label, host);
  alsoPoison(variant, device.a, Vectors::blockLength(device.count));
  variant.run = [&] {
    for (std::size_t first = 0; first < host.count; first += chunkLength) {
      const std::size_t count = std::min(chunkLength, host.count - first);
      copy(device.a + first, host.a + first, count, inbound);
      copy(device.b + first, host.b + first, count, inbound);
      checkCudaErrors(cudaEventRecord(arrived, inbound));
      checkCudaErrors(cudaStreamWaitEvent(outbound, arrived));
      launchAdd(device.a + first, device.b + first, device.sum + first, count, outbound);
      copy(host.sum + first, device.sum + first, count, outbound);
    }
    checkCudaErrors(cudaStreamSynchronize(outbound));
  };
  measure(report, variant);
}

// The limit: no way of adding can beat the time that the inputs take to cross.
void copyInputsAlone(Report& report, const Vectors& host, const Vectors& device) {
  Variant variant =
      additionVariant(report.options, "link", "the inbound pinned copies alone", host);
  alsoPoison(variant, device.a, Vectors::blockLength(device.count));
  variant.run = [&] {
    copy(device.a, host.a, host.count);
    copy(device.b, host.b, host.count);
    checkCudaErrors(cudaDeviceSynchronize());
  };
  variant.check = [&] {
    auto compare = [&](const float* copied, const float* original) {
      return compareDevice(copied, host.count, [=](std::size_t i) { return original[i]; }, kExact);
    };
    return compare(device.a, host.a).append(compare(device.b, host.b));
  };
  measure(report, variant);
}

void gatherAfterCopyingTable(Report& report, const Gather& gather) {
  const DeviceArray<float> table(gather.length);
  Variant variant = gather.variant("table_copy", "copy the table, then gather");
  alsoPoison(variant, table, gather.length);
  variant.run = [&] {
    copy(table, gather.table, gather.length);
    launchGather(table, gather);
    checkCudaErrors(cudaDeviceSynchronize());
  };
  measure(report, variant);
}

// Possible only when the CPU knows the rows in advance.
void gatherOnCpu(Report& report, const Gather& gather) {
  const PinnedArray<float> packed(gather.count);
  Variant variant = gather.variant("cpu_gather", "CPU packs the rows, then one copy");
  variant.run = [&] {
    float* next = packed;
    for (const std::size_t row : gather.rows) {
      next = std::copy_n(gather.table + row * kRowLength, kRowLength, next);
    }
    copy(gather.gathered, packed, gather.count);
    checkCudaErrors(cudaDeviceSynchronize());
  };
  measure(report, variant);
}

}  // namespace

void compareAddWithCopying(Report& report, const std::string& inPlaceVariant) {
  const std::size_t count = report.options.size;
  const DeviceArray<float> deviceBlock(Vectors::blockLength(count));
  const Vectors device(deviceBlock, count);
  {
    std::vector<float> block(Vectors::blockLength(count));
    const Vectors pageable(block.data(), count);
    addByCopying(report, "pageable_copy", "copy in, add, copy out; pageable", pageable, device,
                 count);
  }
  const PinnedArray<float> block(Vectors::blockLength(count));
  const Vectors pinned(block, count);
  constexpr std::size_t kChunkLength = std::size_t{1} << 20;  // Long enough to fill the link.
  addByCopying(report, "pinned_copy", "copy in, add, copy out; pinned", pinned, device, count);
  addByCopying(report, "pipelined_copy", "the same in overlapping chunks", pinned, device,
               kChunkLength);
  copyInputsAlone(report, pinned, device);
  for (const char* baseline : {"pageable_copy", "pinned_copy", "pipelined_copy", "link"}) {
    report.addRatio(inPlaceVariant + "_vs_" + baseline, inPlaceVariant, baseline);
  }
}

void compareWithCopying(Report& report, const Gather& gather) {
  gatherAfterCopyingTable(report, gather);
  gatherOnCpu(report, gather);
  report.addRatio("gather_vs_table_copy", "gather", "table_copy");
  report.addRatio("gather_vs_cpu_gather", "gather", "cpu_gather");
}

void compareWithCopying(Report& report, const Reread& reread) {
  const DeviceArray<float> vector(reread.count);
  Variant variant = reread.variant("copy_once", "copy it once, then every pass");
  alsoPoison(variant, vector, reread.count);
  variant.run = [&] {
    copy(vector, reread.vector, reread.count);
    reread.launchPasses(vector);
    checkCudaErrors(cudaDeviceSynchronize());
  };
  measure(report, variant);
  report.addRatio("reread_vs_copy_once", "reread", "copy_once");
}
