// Writes to a buffer, grows it to 16 MiB, and reads both ends through the first pointer.

#include <cstdio>

#include "virtualMemory.cuh"

int main(int argc, char** argv) {
  const int device = findCudaDevice(argc, argv);
  if (!virtualMemory::canMapMemory(device)) samples::waive("no virtual memory management");
  auto buffer = virtualMemory::reserveBuffer(1 << 30, device);
  char* const data = static_cast<char*>(buffer.data());

  virtualMemory::growByMapping(buffer, 1);
  checkCudaErrors(cudaMemset(data, 'a', 1));
  const std::size_t bytes = 16 << 20;
  virtualMemory::growByMapping(buffer, bytes);
  checkCudaErrors(cudaMemset(data + 1, 'b', bytes - 1));

  char first = 0, last = 0;
  checkCudaErrors(cudaMemcpy(&first, data, 1, cudaMemcpyDeviceToHost));
  checkCudaErrors(cudaMemcpy(&last, data + bytes - 1, 1, cudaMemcpyDeviceToHost));
  virtualMemory::releaseBuffer(buffer);
  const bool right = first == 'a' && last == 'b';

  std::puts(right ? "PASSED" : "FAILED");
  return right ? 0 : 1;
}
