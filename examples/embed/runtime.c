#include "runtime.h"

#include <viewfold/backend.h>
#include <viewfold/kernel.h>

#include "layers.h"

#define TRY(call)                         \
  do {                                    \
    const vf_status failure = (call);     \
    if (failure != VF_OK) return failure; \
  } while (0)

/* ---- Lending viewfold the arena and the pool ---- */

static void *allocate(void *context, size_t bytes) { return arena_take(context, bytes); }

/* Planning and running rewind the arena when they are done. So no vf_tensor in this file needs a
 * vf_release, even after a failure. */
static void keep(void *context, void *memory, size_t bytes) {
  (void)context, (void)memory, (void)bytes;
}

static void parallel_for(void *context, int count, void (*task)(void *job, int index), void *job) {
  pool_run(context, count, task, job);
}

vf_status runtime_start(runtime *r, void *memory, size_t bytes, int threads) {
  r->arena = (arena){.memory = memory, .capacity = bytes};
  r->allocator = (vf_allocator){sizeof r->allocator, &r->arena, allocate, keep};
  pool_start(&r->pool, threads - 1);
  vf_set_parallel_for(parallel_for, &r->pool);
  TRY(vf_set_allocator(&r->allocator));
  return vf_set_threads(r->pool.worker_count + 1);
}

void runtime_stop(runtime *r) {
  (void)vf_set_threads(0);
  vf_set_parallel_for(NULL, NULL);
  (void)vf_set_allocator(NULL);
  pool_stop(&r->pool);
}

/* ---- Planning: the plain wrappers, on tensors that have no data ---- */

static vf_status describe(vf_tensor **result, const tensor *t) {
  vf_backend *meta;
  TRY(vf_find_backend(&meta, "meta"));
  return vf_empty_on(result, meta, VF_FLOAT32, vf_ints_of(t->sizes, t->rank));
}

static vf_status infer(vf_tensor **y, const layer *l, const tensor *input) {
  vf_tensor *x, *weights, *bias, *rows;
  TRY(describe(&x, input));
  if (l->kind == LAYER_SOFTMAX) return vf_softmax(y, x, VF_AXIS(-1), VF_AUTO);
  TRY(describe(&weights, &l->weights));
  if (l->kind == LAYER_LINEAR) {
    TRY(vf_unsqueeze(&rows, x, VF_AXIS(-2)));
    return vf_vecdot(y, rows, weights, VF_AXES(-1), false);
  }
  TRY(describe(&bias, &l->bias));
  return nn_layer_norm(y, x, VF_AXES(-1), weights, bias, 1e-5);
}

static vf_status plan_layer(runtime *r, layer *l, const tensor *input) {
  const size_t mark = r->arena.used;
  vf_tensor *y;
  const vf_status status = infer(&y, l, input);
  size_t bytes = 0;
  if (status == VF_OK) {
    l->output.rank = vf_rank(y);
    for (int i = 0; i < l->output.rank; i++) l->output.sizes[i] = vf_size(y, i);
    bytes = (size_t)vf_numel(y) * sizeof(float);
  }
  r->arena.used = mark;
  TRY(status);
  l->output.data = arena_take(&r->arena, bytes);
  return l->output.data ? VF_OK : vf_fail(NULL, VF_ERR_NOMEM, "the arena is too small");
}

vf_status runtime_plan(runtime *r, layer *layers, int count, const tensor *input) {
  for (int i = 0; i < count; input = &layers[i++].output) TRY(plan_layer(r, &layers[i], input));
  return VF_OK;
}

/* ---- Running: the _out wrappers, on tensors that are borrowed ---- */

static vf_status borrow(vf_tensor **result, vf_slot *slot, const tensor *t, bool readonly) {
  return vf_borrow(result, slot, VF_FLOAT32, vf_ints_of(t->sizes, t->rank), VF_NO_INTS, t->data,
                   readonly);
}

static vf_status run_layer(const layer *l, const tensor *input) {
  vf_slot slots[4];
  vf_tensor *x, *y, *weights, *bias, *rows;
  TRY(borrow(&x, &slots[0], input, true));
  TRY(borrow(&y, &slots[1], &l->output, false));
  if (l->kind == LAYER_SOFTMAX) return vf_softmax_out(y, x, VF_AXIS(-1), VF_AUTO);
  TRY(borrow(&weights, &slots[2], &l->weights, true));
  if (l->kind == LAYER_LINEAR) {
    TRY(vf_unsqueeze(&rows, x, VF_AXIS(-2))); /* the one allocation, which the arena serves */
    return vf_vecdot_out(y, rows, weights, VF_AXES(-1), false);
  }
  TRY(borrow(&bias, &slots[3], &l->bias, true));
  return nn_layer_norm_out(y, x, VF_AXES(-1), weights, bias, 1e-5);
}

vf_status runtime_run(runtime *r, const layer *layers, int count, const tensor *input) {
  const size_t mark = r->arena.used;
  vf_status status = VF_OK;
  for (int i = 0; i < count && status == VF_OK; input = &layers[i++].output)
    status = run_layer(&layers[i], input);
  r->arena.used = mark;
  return status;
}
