/* The kernels of cuda.lua on a GPU, as a share of the speed of a copy of the same bytes.
 *
 *   viewfold generate bench/cuda.lua --name nn --target cuda -o OUT
 *   nvcc -O2 -arch=native -IOUT bench/cuda.cu OUT/nn.cu -o bench_cuda
 */
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cuda_bf16.h>
#include <vector>

#include "nn_cuda.h"

/* Many times the last cache. */
constexpr int64_t BYTES = int64_t{1} << 30;
constexpr int RUNS = 11;
constexpr int64_t LENGTHS[] = {128, 768, 1024, 4096, 5120, 8192, 16384, 32768};

static void must(int status) {
  if (status == 0) return;
  std::fprintf(stderr, "a call gave %d\n", status);
  std::exit(EXIT_FAILURE);
}

/* Zeros could run faster than real data. */
template <typename Item> __global__ void fill(Item *items, int64_t count) {
  const int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) items[i] = (float)((uint32_t)i * 2654435761U >> 8) * 0x1p-22F - 2;
}

template <typename Work> static float median_time(Work work) {
  std::vector<float> times(RUNS);
  cudaEvent_t start, end;
  must(cudaEventCreate(&start));
  must(cudaEventCreate(&end));
  must(work());
  for (float &time : times) {
    must(cudaEventRecord(start));
    must(work());
    must(cudaEventRecord(end));
    must(cudaEventSynchronize(end));
    must(cudaEventElapsedTime(&time, start, end));
  }
  std::sort(times.begin(), times.end());
  return times[RUNS / 2];
}

template <typename Item, typename Bits, typename... Rest>
static void time_op(const char *name, int (*op)(Bits *, Rest...), char *memory) {
  Bits *result = (Bits *)memory, *self = (Bits *)(memory + BYTES);
  const int64_t count = BYTES / sizeof(Bits);
  fill<<<count / 256, 256>>>((Item *)self, count);
  std::printf("%-20s", name);
  for (const int64_t n : LENGTHS) {
    const size_t bytes = count / n * n * sizeof(Bits);
    const float copy = median_time([&] { return cudaMemcpyAsync(result, self, bytes, cudaMemcpyDefault); });
    const float own = median_time([&] { return op(result, self, self, self + n, n, count / n, n, 0, 0, nullptr); });
    std::printf("%6.0f%%", 100 * copy / own);
    if (n == LENGTHS[std::size(LENGTHS) - 1]) std::printf("   a copy: %.2f TB/s\n", 2e-9 * bytes / copy);
  }
}

int main() {
  char *memory;
  must(cudaMalloc(&memory, 2 * BYTES));
  std::printf("%-20s", "elements of a row");
  for (const int64_t n : LENGTHS) std::printf("%7d", (int)n);
  std::printf("\n");
  time_op<float>("rms_norm float32", nn_rms_norm_float32_cuda, memory);
  time_op<float>("layer_norm float32", nn_layer_norm_float32_cuda, memory);
  time_op<float>("softmax float32", nn_softmax_float32_cuda, memory);
  time_op<__nv_bfloat16>("rms_norm bfloat16", nn_rms_norm_bfloat16_cuda, memory);
  time_op<__nv_bfloat16>("layer_norm bfloat16", nn_layer_norm_bfloat16_cuda, memory);
  time_op<__nv_bfloat16>("softmax bfloat16", nn_softmax_bfloat16_cuda, memory);
  return EXIT_SUCCESS;
}
