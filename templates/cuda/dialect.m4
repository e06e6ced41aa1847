<|
What is particular to CUDA. ../devices/spelling.m4 says what a dialect defines.
|>
m4_define(<|vfm_dialect|>, cuda)
m4_define(<|vfm_global|>)
m4_define(<|vfm_restrict|>, __restrict__)
m4_define(<|vfm_kernel_opening|>, <|extern "C" __global__ __launch_bounds__(vfm_public(GROUP_SIZE))|>)

m4_define(<|vfm_dimension|>, <|m4_ifelse(vfm_argument($1, 1), 0, x, y)|>)
m4_define(<|vfm_form_id|>, <|threadIdx.vfm_dimension($1)|>)
m4_define(<|vfm_form_size|>, <|blockDim.vfm_dimension($1)|>)
m4_define(<|vfm_form_group|>, <|(int64_t)blockIdx.x|>)
m4_define(<|vfm_form_groups|>, <|(int64_t)gridDim.x|>)
m4_define(<|vfm_do_barrier|>, <|__syncthreads();|>)
m4_define(<|vfm_shared_memory|>, __shared__)

<|
nvcc would fuse a * b into an addition in one pass and not in another, unless it is written so.
|>
m4_define(<|vfm_spell_unfused|>, <|m4_ifelse(vfm_number(bits), 32, __fmul_rn, __dmul_rn)(vfm_a($1), vfm_b($1))|>)

vfm_shared(exchanged, <|/* The value of the thread whose number differs in the bits of `distance`. The whole block must ask. */
template <typename T> static __device__ T vf_exchange(int64_t *shared, T x, int distance) {
  const int id = threadIdx.y * blockDim.x + threadIdx.x;
  ((T *)shared)[id] = x;
  __syncthreads();
  x = ((T *)shared)[id ^ distance];
  __syncthreads();
  return x;
}|>)

vfm_shared(shuffled, <|/* The same, if all ask for one distance. */
template <typename T> static __device__ T vf_partner(int64_t *shared, T x, int distance) {
  return distance < 32 ? __shfl_xor_sync(~0U, x, distance) : vfm_use_as(exchanged, vf_exchange)(shared, x, distance);
}|>)

m4_define(<|vfm_use_as|>, <|m4_ifelse(vfm_($1))$2|>)
m4_define(<|vfm_form_exchange|>, <|vfm_use_as(exchanged, vf_exchange)(vfm_values(m4_indir($1.arguments)))|>)
m4_define(<|vfm_form_partner|>, <|vfm_use_as(shuffled, vf_partner)(vfm_values(m4_indir($1.arguments)))|>)
m4_define(<|vfm_form_int_exchange|>, m4_defn(<|vfm_form_exchange|>))
m4_define(<|vfm_form_int_partner|>, m4_defn(<|vfm_form_partner|>))

<|
Floats of 16 bits.

vfm_halves(DTYPE, NAME, HEADER)
|>
m4_define(<|vfm_halves|>,
<|vfm_shared($1_header, <|#include <$3>|>)
vfm_shared(of_$1, <|m4_ifelse(vfm_($1_header))VF_INLINE float vf_of_$1(uint16_t bits) { return __$2<||>2float(__ushort_as_$2(bits)); }|>)
vfm_typed(as_$1, <|m4_ifelse(vfm_($1_header))VF_INLINE uint16_t vfm_(as_$1)(vfm_number(c) x) {
  return __$2_as_ushort(m4_ifelse(vfm_number(name), float32, __float2$2(x), __double2$2(x)));
}|>)|>)
vfm_halves(float16, half, cuda_fp16.h)
vfm_halves(bfloat16, bfloat16, cuda_bf16.h)

<|
The function that launches an op's kernels.
|>
m4_define(<|vfm_launcher_signature|>,
<|int vfm_launch(name)_cuda(vfm_parameters(vfm_launch(parameters)), struct CUstream_st *stream)|>)

vfm_shared(run, <|template <typename... Parameters, typename... Arguments>
static void vf_run(void (*kernel)(Parameters...), const vfm_launch_type &launch, cudaStream_t stream, Arguments... arguments) {
  const dim3 block((unsigned)launch.size[0], (unsigned)launch.size[1]);
  if (launch.groups > 0) kernel<<<(unsigned)launch.groups, block, 0, stream>>>(arguments...);
}|>)

m4_define(<|vfm_launcher|>, <|vfm_launcher_signature {
  vfm_plan_type plan;
  const int vf_refusal = vfm_plan_name<||>(&plan, vfm_arguments(vfm_launch(plan, parameters)));
  if (vf_refusal != vfm_status(OK)) return vf_refusal;
vfm_each(kernel, vfm_launch(kernels), <|  vfm_(run)(vfm_kernel_name, plan.launches[m4_decr(vfm_if(vfm_kernel(suffix), vfm_kernel(suffix), 1))], stream, vfm_arguments(vfm_launch(parameters)));
|>)  return cudaPeekAtLastError() == cudaSuccess ? vfm_status(OK) : vfm_status(ERR_BACKEND);
}

|>)
