// Makes steps 5 and 6 the PyTorch operator torch.ops.decodeAttention.attend. run.py builds this
// file. It is no part of the sample's own program. rmsNorm's binding explains each part.

// PyTorch defines these macros, which take away conversions and operators that lessons use.
#undef __CUDA_NO_HALF_CONVERSIONS__
#undef __CUDA_NO_HALF_OPERATORS__
#undef __CUDA_NO_HALF2_OPERATORS__
#undef __CUDA_NO_BFLOAT16_CONVERSIONS__

#include <ATen/core/Tensor.h>
#include <ATen/ops/empty.h>
#include <c10/cuda/CUDAGuard.h>
#include <c10/cuda/CUDAStream.h>
#include <torch/library.h>

#include <climits>
#include <cstdint>
#include <optional>

#include "mma.cuh"  // The lesson, as `samples.py export decodeAttention DIR --lesson` writes it.

using Table = std::optional<at::Tensor>;

static void checkTensor(const at::Tensor& tensor, const char* name, at::ScalarType type,
                        int dimensions, at::Device device) {
  TORCH_CHECK_TYPE(tensor.scalar_type() == type, name, " must have the type ", type,
                   ", but it has ", tensor.scalar_type());
  TORCH_CHECK_VALUE(tensor.dim() == dimensions, name, " must be ", dimensions,
                    "-dimensional, but its shape is ", tensor.sizes());
  for (const std::int64_t size : tensor.sizes())
    TORCH_CHECK_VALUE(size <= INT_MAX / 16, name, " is too large: ", tensor.sizes());
  TORCH_CHECK_VALUE(tensor.is_contiguous(), name, " must be contiguous; call .contiguous() on it");
  TORCH_CHECK_VALUE(tensor.is_cuda(), name, " must be on a GPU, but it is on ", tensor.device());
  TORCH_CHECK_VALUE(tensor.device() == device, name, " must be on the same GPU as q");
}

template <typename T>
static void launch(const at::Tensor& q, const at::Tensor& k, const at::Tensor& v,
                   const at::Tensor& lengths, const Table& table, const at::Tensor& out) {
  decodeAttention::Decode<T> d{};
  d.q = static_cast<const T*>(q.const_data_ptr());
  d.k = static_cast<const T*>(k.const_data_ptr());
  d.v = static_cast<const T*>(v.const_data_ptr());
  d.out = static_cast<T*>(out.mutable_data_ptr());
  d.lengths = lengths.const_data_ptr<int>();
  d.sequences = static_cast<int>(q.size(0));
  d.kvHeads = static_cast<int>(k.size(1));
  d.group = static_cast<int>(q.size(1) / k.size(1));
  d.headSize = static_cast<int>(q.size(3));
  d.capacity = static_cast<int>(k.size(2) * (table ? table->size(1) : 1));

  // The tensor is freed before the kernels have run. That is safe, because PyTorch gives its memory
  // only to later work in the same stream.
  const std::size_t bytes = decodeAttention::scratchBytes(d);
  const at::Tensor memory = at::empty({std::int64_t(bytes)}, q.options().dtype(at::kByte));
  const decodeAttention::Scratch scratch{memory.mutable_data_ptr(), bytes};
  cudaStream_t stream = c10::cuda::getCurrentCUDAStream();
  if (table) {
    d.pages = {table->const_data_ptr<int>(), static_cast<int>(k.size(0))};
    decodeAttention::mma::attendPaged(d, scratch, stream);
  } else {
    decodeAttention::mma::attendBalanced(d, scratch, stream);
  }
}

// q is (batch, heads, 1, head size). k and v are (batch, KV heads, capacity, head size), or with a
// page table (pages, KV heads, 16, head size).
static at::Tensor attend(const at::Tensor& q, const at::Tensor& k, const at::Tensor& v,
                         const at::Tensor& lengths, const Table& table) {
  const at::ScalarType type = q.scalar_type();
  TORCH_CHECK_TYPE(type == at::kHalf || type == at::kBFloat16,
                   "q must be float16 or bfloat16, but it is ", type);
  checkTensor(q, "q", type, 4, q.device());
  checkTensor(k, "k", type, 4, q.device());
  checkTensor(v, "v", type, 4, q.device());
  checkTensor(lengths, "lengths", at::kInt, 1, q.device());
  if (table) checkTensor(*table, "page_table", at::kInt, 2, q.device());
  TORCH_CHECK_VALUE(q.size(2) == 1, "q must have one token, but its shape is ", q.sizes());
  TORCH_CHECK_VALUE(v.sizes() == k.sizes(), "v must have the shape of k, ", k.sizes(),
                    ", but it has ", v.sizes());
  TORCH_CHECK_VALUE(
      k.size(3) == q.size(3) && k.size(1) > 0 && q.size(1) % k.size(1) == 0,
      "k must have the head size of q, and a divisor of its heads, but the shapes are ", k.sizes(),
      " and ", q.sizes());
  TORCH_CHECK_VALUE(lengths.size(0) == q.size(0) && table.value_or(k).size(0) == q.size(0),
                    "lengths and ", table ? "page_table" : "k", " must have the batch size of q");
  TORCH_CHECK_VALUE(!table || k.size(2) == 16, "a page must have 16 keys, not ", k.size(2));

  const c10::cuda::CUDAGuard guard(q.device());
  at::Tensor out = at::empty(q.sizes(), q.options());
  (type == at::kHalf ? launch<half> : launch<nv_bfloat16>)(q, k, v, lengths, table, out);
  return out;
}

TORCH_LIBRARY(decodeAttention, library) {
  samples::checksThrow = true;  // A failed check raises a RuntimeError, and does not end Python.
  library.def(
      "attend(Tensor q, Tensor k, Tensor v, Tensor lengths, Tensor? page_table=None) -> Tensor");
  library.impl("attend", c10::DispatchKey::CUDA, &attend);
  library.impl("attend", c10::DispatchKey::CPU, &attend);  // Only for its clear error.
}
