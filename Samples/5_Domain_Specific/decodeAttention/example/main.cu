// Decodes two tokens against a paged cache, with one captured graph. Only the length changes.

#include <cmath>
#include <cstdio>

#include "mma.cuh"

int main(int argc, char** argv) {
  findCudaDevice(argc, argv);
  // One sequence, with two query heads on one KV head of size 64, so the scale is 1/8. Its cache is
  // page 1 of a pool of two. The first head's scores are 0 and 0, and the second's are 0 and 1.
  const half hostQ[2][64] = {{0.0F}, {2.0F}};
  const half hostK[2][16][64] = {{}, {{0.0F}, {4.0F}}};
  const half hostV[2][16][64] = {{}, {{1.0F}, {3.0F}}};
  const int page = 1;
  half *q = nullptr, *k = nullptr, *v = nullptr, *out = nullptr;
  int *length = nullptr, *table = nullptr;
  for (half** array : {&q, &out}) checkCudaErrors(cudaMalloc(array, sizeof hostQ));
  for (half** array : {&k, &v}) checkCudaErrors(cudaMalloc(array, sizeof hostK));
  for (int** array : {&length, &table}) checkCudaErrors(cudaMalloc(array, sizeof(int)));
  checkCudaErrors(cudaMemcpy(q, hostQ, sizeof hostQ, cudaMemcpyHostToDevice));
  checkCudaErrors(cudaMemcpy(k, hostK, sizeof hostK, cudaMemcpyHostToDevice));
  checkCudaErrors(cudaMemcpy(v, hostV, sizeof hostV, cudaMemcpyHostToDevice));
  checkCudaErrors(cudaMemcpy(table, &page, sizeof page, cudaMemcpyHostToDevice));

  const decodeAttention::Decode<half> decode{q,
                                             k,
                                             v,
                                             out,
                                             length,
                                             /*sequences=*/1,
                                             /*kvHeads=*/1,
                                             /*group=*/2,
                                             /*headSize=*/64,
                                             /*capacity=*/16,
                                             {table, /*count=*/2}};
  decodeAttention::Scratch scratch{nullptr, decodeAttention::scratchBytes(decode)};
  checkCudaErrors(cudaMalloc(&scratch.data, scratch.bytes));

  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  checkCudaErrors(cudaStreamCreate(&stream));
  checkCudaErrors(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  decodeAttention::mma::attendPaged(decode, scratch, stream);
  checkCudaErrors(cudaStreamEndCapture(stream, &graph));
  checkCudaErrors(cudaGraphInstantiate(&executable, graph));

  // With one key, both heads get its value. With two, the weights are 1 and 1, and 1 and e.
  const float e = std::exp(1.0F), expected[2][2] = {{1, 1}, {2, (1 + 3 * e) / (1 + e)}};
  bool right = true;
  for (const int keys : {1, 2}) {
    half hostOut[2][64] = {};
    checkCudaErrors(cudaMemcpy(length, &keys, sizeof keys, cudaMemcpyHostToDevice));
    checkCudaErrors(cudaGraphLaunch(executable, stream));
    checkCudaErrors(cudaMemcpy(hostOut, out, sizeof hostOut, cudaMemcpyDeviceToHost));
    for (const int head : {0, 1})
      right &= std::fabs(__half2float(hostOut[head][0]) - expected[keys - 1][head]) < 0.01F;
  }

  checkCudaErrors(cudaGraphExecDestroy(executable));
  checkCudaErrors(cudaGraphDestroy(graph));
  checkCudaErrors(cudaStreamDestroy(stream));
  for (half* array : {q, k, v, out}) checkCudaErrors(cudaFree(array));
  for (int* array : {length, table}) checkCudaErrors(cudaFree(array));
  checkCudaErrors(cudaFree(scratch.data));
  std::puts(right ? "PASSED" : "FAILED");
  return right ? 0 : 1;
}
