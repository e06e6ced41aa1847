/* The gradient of an operand that was broadcast is a sum over its repeats. A kernel computes its
 * terms a block at a time, and they are added to float64 totals of the operand's size.
 *
 * For threads, the call's tasks are cut into a few chunks, each with totals of its own. Their
 * number depends only on the shapes, so the bits do not depend on the threads. */
#include <string.h>

#include "core/memory.h"
#include "core/strided/accumulate.h"
#include "engine/execute.h"

#define MOST_CHUNKS 16

/* A chunk's totals must be cleared and merged, which pays if each takes this many terms. */
#define LEAST_TERMS 16

#define STACK_TOTALS 4096
#define STACK_STRIDES 256

static bool is_broadcast(const vf_plan *plan, const vf_operand *operand) {
  const vf_tensor *tensor = operand->tensor;
  if (operand->role == VF_PER_LANE || operand->role == VF_LIKE_RESULT) return false;
  for (int axis = 0, own = tensor->rank - plan->input.rank; axis < plan->input.rank;
       axis++, own++) {
    if (operand->role == VF_OWN_LENGTH && vf_has_axis(plan->axes, axis)) continue;
    if (plan->input.items[axis] != (own < 0 ? 1 : tensor->sizes[own])) return true;
  }
  return false;
}

unsigned vf_summed_results(const vf_plan *plan) {
  unsigned summed = 0;
  for (int r = 0; r < plan->result_count; r++)
    if (!vf_is_absent(&plan->results[r]))
      summed |= (unsigned)is_broadcast(plan, plan->results[r].shape_of) << r;
  return summed;
}

typedef struct sums {
  vf_outputs outputs;
  double *totals;
  int64_t *strides; /* of each summed result in turn */
} sums;

static int64_t count_totals(const vf_plan *plan, int result) {
  return plan->results[result].shape_of->tensor->numel;
}

static int count_strides(const vf_outputs *outputs, const vf_plan *plan) {
  int count = 0;
  for (int r = 0; r < plan->result_count; r++)
    if (vf_has_stream(outputs->summed, r)) count += plan->results[r].shape.rank;
  return count;
}

static void choose_chunks(vf_outputs *outputs, const vf_plan *plan) {
  const int64_t terms = vf_count_lanes(plan) * plan->n;
  int64_t largest = 1;
  outputs->chunk_stride = 0;
  for (int r = 0; r < plan->result_count; r++) {
    if (!vf_has_stream(outputs->summed, r)) continue;
    /* Chunks that shared a cache line would slow each other's threads. */
    outputs->chunk_stride += vf_align_up(count_totals(plan, r), VF_ALIGNMENT / sizeof(double));
    largest = vf_greater(largest, count_totals(plan, r));
  }
  const int64_t useful = vf_lesser(terms / VF_WORK_PER_THREAD, terms / largest / LEAST_TERMS);
  outputs->chunks = vf_clamped(useful, 1, MOST_CHUNKS);
}

static void point_at_totals(sums *s, const vf_plan *plan) {
  double *next = s->totals;
  int64_t *strides = s->strides;
  for (int r = 0; r < plan->result_count; r++) {
    if (!vf_has_stream(s->outputs.summed, r)) continue;
    vf_array *array = &s->outputs.arrays[r];
    vf_row_major_strides(strides, vf_result_sizes(&plan->results[r]));
    *array = (vf_array){(char *)next, VF_FLOAT64, array->rank, array->sizes, strides};
    next += vf_align_up(count_totals(plan, r), VF_ALIGNMENT / sizeof(double));
    strides += array->rank;
  }
}

/* A lane that leaves the kernel's range spoils the totals. That is rare, so only the second attempt
 * rehearses each tile before it adds its terms. */
static vf_status add_terms(sums *s, const vf_plan *plan, const vf_kernel *kernel) {
  for (;; s->outputs.rehearses = true) {
    memset(s->totals, 0, (size_t)(s->outputs.chunks * s->outputs.chunk_stride) * sizeof(double));
    if (vf_count_lanes(plan) == 0) return VF_OK;
    if (VF_WITH_LANE_KERNELS && plan->op->info.kind == VF_OP_LANE)
      return vf_run_lanes(plan, &s->outputs);
    if (!VF_WITH_VECTOR_KERNELS || vf_run_vectors(plan, kernel, &s->outputs)) return VF_OK;
  }
}

static void store_totals(const sums *s, const vf_plan *plan, const vf_outputs *final) {
  const int64_t stride = s->outputs.chunk_stride;
  vf_accumulate((vf_plane){(char *)s->totals, VF_FLOAT64, 0, 1},
                (vf_plane){(char *)(s->totals + stride), VF_FLOAT64, stride, 1},
                s->outputs.chunks - 1, stride);
  for (int r = 0; r < plan->result_count; r++)
    if (vf_has_stream(s->outputs.summed, r)) vf_copy_array(final->arrays[r], s->outputs.arrays[r]);
}

vf_status vf_run_summed(const vf_plan *plan, const vf_kernel *kernel, const vf_outputs *outputs) {
  _Alignas(VF_ALIGNMENT) double few[STACK_TOTALS];
  int64_t few_strides[STACK_STRIDES];
  sums s;
  s.outputs = *outputs;
  choose_chunks(&s.outputs, plan);
  const int64_t count = s.outputs.chunks * s.outputs.chunk_stride;
  const int strides = count_strides(outputs, plan);
  const int heap_strides = strides > STACK_STRIDES ? strides : 0; /* they follow the totals */
  void *many = NULL;
  if (count > STACK_TOTALS || heap_strides) {
    many = vf_allocate_array(count + heap_strides + VF_ALIGNMENT, sizeof(double));
    if (!many) return VF_ERR_NOMEM;
  }
  s.totals = many ? (double *)vf_align_pointer(many) : few;
  s.strides = heap_strides ? (int64_t *)(s.totals + count) : few_strides;
  point_at_totals(&s, plan);
  const vf_status status = add_terms(&s, plan, kernel);
  if (status == VF_OK) store_totals(&s, plan, outputs);
  vf_free(many);
  return status;
}
