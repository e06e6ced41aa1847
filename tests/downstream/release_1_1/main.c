/* Prints the answers of the module's ops and gradients, of a closure, and of a back end. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <viewfold/viewfold.h>

#include "ops.h"

static vf_tensor *made[100];
static int made_count;

/* The place for one more tensor, and the one that was made last. */
#define NEW (&made[made_count++])
#define LAST (made[made_count - 1])

static void must(vf_status status) {
  if (status == VF_OK) return;
  printf("unexpected: %s\n", vf_last_error());
  exit(1);
}

/* The layout of vf_print, and the last bits of a float, are not promised. */
static void show(const char *what, const vf_tensor *tensor) {
  vf_tensor *wide;
  double items[32];
  must(vf_cast(&wide, tensor, VF_FLOAT64));
  must(vf_to_array(wide, items, sizeof items));
  printf("%s: %s%s", what, vf_dtype_name(vf_dtype_of(tensor)), vf_show_ints(vf_sizes(tensor)).text);
  for (int64_t i = 0; i < vf_numel(tensor); i++)
    printf(" %.3f", fabs(items[i]) < 5e-4 ? 0 : items[i]);
  printf("\n");
  vf_release(wide);
}

#define SHOW(what, call) (must(call), show(what, LAST))
#define REFUSED(call) printf("refused: %s\n", vf_status_name(call))

static vf_tensor *floats(vf_ints sizes, const float *items) {
  must(vf_from_array(NEW, VF_FLOAT32, sizes, items));
  return LAST;
}

static void formulas(const vf_tensor *x, const vf_tensor *weight, const vf_tensor *per_row) {
  vf_tensor **first = NEW, **second = NEW;
  SHOW("layer_norm, rstd", old_layer_norm(first, second, NEW, x, VF_AXES(-1), weight, NULL, 1e-5));
  show("layer_norm", *first);
  show("layer_norm, mean", *second);
  first = NEW, second = NEW;
  SHOW("grad_bias",
       old_layer_norm_backward(first, second, NEW, x, x, VF_AXES(-1), weight, NULL, 1e-5));
  show("grad_self", *first);
  show("grad_weight", *second);

  SHOW("gelu", old_gelu(NEW, x));
  SHOW("gelu_backward", old_gelu_backward(NEW, x, x));
  first = NEW;
  SHOW("quantize, scale", old_quantize(first, NEW, x, VF_AXES(1)));
  show("quantize", *first);

  must(vf_from_array(NEW, VF_INT64, VF_INTS(2), (const int64_t[]){3, 0}));
  const vf_tensor *target = LAST;
  SHOW("cross_entropy", old_cross_entropy(NEW, x, VF_AXES(-1), false, target));
  SHOW("its gradient", old_cross_entropy_backward(NEW, x, per_row, VF_AXES(-1), false, target));
  must(vf_cast(NEW, x, VF_INT32));
  const vf_tensor *whole = LAST;
  SHOW("count_above", old_count_above(NEW, whole, VF_AXES(1), false, 0));
  SHOW("softmax_backward", vf_softmax_backward(NEW, x, x, VF_AXIS(1), VF_AUTO));
}

static void kernels(const vf_tensor *x, const vf_tensor *weight, const vf_tensor *per_row) {
  SHOW("peak", old_peak(NEW, x, VF_AXES(1), false));
  SHOW("peak_backward", old_peak_backward(NEW, x, per_row, VF_AXES(1), false));
  SHOW("bucketize", old_bucketize(NEW, x, VF_AXIS(-1), per_row));
  SHOW("weighted_median", old_weighted_median(NEW, x, VF_AXES(1), false, weight));
  SHOW("normalize", old_normalize(NEW, x, VF_AXES(0)));
  const vf_tensor *huge = floats(VF_INTS(2), (const float[]){3e30F, 4e30F});
  SHOW("normalize, huge", old_normalize(NEW, huge, VF_ALL_AXES));
}

static void closures(vf_tensor *x, const vf_tensor *weight, const vf_tensor *per_row) {
  vf_tensor_list channels;
  vf_closure *closure;
  char steps[80];
  must(vf_record_views(x, true));
  REFUSED(old_deinterleave(&channels, x, 3, VF_AXIS(-1)));
  must(old_deinterleave(&channels, x, 2, VF_AXIS(-1)));
  must(vf_closure_of(&closure, channels.items[1]));
  vf_tensor_list_release(&channels);
  vf_closure_format(closure, steps, sizeof steps);
  puts(steps);
  SHOW("replay", vf_replay(NEW, closure, weight));
  SHOW("inverse", vf_replay_inverse(NEW, closure, weight, per_row));
  SHOW("adjoint", vf_replay_adjoint(NEW, closure, weight, per_row));
  vf_closure_release(closure);
}

/* ---- A back end on the heap, whose kernels say when they run ---- */

static vf_status allocate(vf_call *call, void *context, void **handle, size_t bytes) {
  (void)context;
  *handle = malloc(bytes);
  return *handle ? VF_OK : vf_fail(call, VF_ERR_NOMEM, "there is no room");
}

static void release(void *context, void *handle) {
  (void)context;
  free(handle);
}

static vf_status upload(vf_call *call, void *context, void *handle, size_t offset, const void *data,
                        size_t bytes) {
  (void)call, (void)context;
  memcpy((char *)handle + offset, data, bytes);
  return VF_OK;
}

static vf_status download(vf_call *call, void *context, void *handle, size_t offset, void *data,
                          size_t bytes) {
  (void)call, (void)context;
  memcpy(data, (char *)handle + offset, bytes);
  return VF_OK;
}

static vf_status sum(vf_call *call, void *context, const vf_buffer *result, const vf_buffer *self,
                     vf_ints dim, bool keepdim, vf_dtype dtype) {
  (void)context, (void)keepdim, (void)dtype;
  printf("native sum over %s\n", vf_show_ints(dim).text);
  if (result->numel != 1) return vf_decline(call);
  float *total = result->handle;
  *total = 0;
  for (int64_t i = 0; i < self->numel; i++) *total += ((const float *)self->handle)[i];
  return VF_OK;
}

static vf_status transpose(vf_call *call, void *context, const vf_buffer *view,
                           const vf_buffer *base, int64_t dim0, int64_t dim1) {
  (void)context, (void)view, (void)base;
  printf("native transpose of %d and %d\n", (int)dim0, (int)dim1);
  return vf_decline(call);
}

/* A typed kernel gets its broadcast operands written out. */
static vf_status add(vf_call *call, void *context, const vf_buffer *result, const vf_buffer *self,
                     const vf_buffer *other) {
  (void)call, (void)context;
  const float *a = self->handle, *b = other->handle;
  printf("native add of %d and %d elements\n", (int)self->numel, (int)other->numel);
  for (int64_t i = 0; i < result->numel; i++) ((float *)result->handle)[i] = a[i] + b[i];
  return VF_OK;
}

static vf_status gelu(vf_call *call, void *context, const vf_buffer *result,
                      const vf_buffer *self) {
  (void)context, (void)result, (void)self;
  return vf_fail(call, VF_ERR_BACKEND, "it is out of order");
}

static vf_status raw(vf_call *call, void *context, const vf_buffer *view, const vf_buffer *base) {
  (void)context, (void)view, (void)base;
  return vf_provide(call, made[0]);
}

static void back_end(const vf_tensor *host_x, const vf_tensor *host_weight) {
  const vf_backend_table table = {.size = sizeof table,
                                  .name = "heap",
                                  .allocate = allocate,
                                  .free = release,
                                  .upload = upload,
                                  .download = download};
  vf_backend *heap;
  must(vf_backend_new(&heap, &table));
  must(vf_backend_set_sum(heap, sum));
  must(vf_backend_set_add(heap, add));
  must(vf_backend_set_transpose(heap, transpose, NULL));
  must(old_backend_set_gelu(heap, gelu));
  must(old_backend_set_raw(heap, raw, NULL));
  must(vf_to_backend(NEW, host_x, heap));
  vf_tensor *x = LAST, *none;
  must(vf_to_backend(NEW, host_weight, heap));
  const vf_tensor *weight = LAST;

  SHOW("sum", vf_sum(NEW, x, VF_ALL_AXES, false, VF_AUTO));
  SHOW("sum of rows", vf_sum(NEW, x, VF_AXES(-1), false, VF_AUTO));
  SHOW("add", vf_add(NEW, x, weight));
  REFUSED(old_gelu(&none, x));
  SHOW("raw", old_raw(NEW, x));
  SHOW("transpose", vf_transpose(NEW, x, VF_AXIS(0), VF_AXIS(-1)));
  const vf_op *op;
  must(vf_find_op(&op, NULL, "sum"));
  printf("sum fell back %d times\n", (int)vf_backend_fallbacks(heap, op));
  vf_backend_release(heap);
}

int main(void) {
  vf_tensor *x = floats(VF_INTS(2, 4), (const float[]){1, -2, 0.5F, 3, -1.5F, 2, 4.25F, -1});
  const vf_tensor *weight = floats(VF_INTS(4), (const float[]){1, 2, 0.5F, 3});
  const vf_tensor *per_row = floats(VF_INTS(2), (const float[]){-1, 2});
  formulas(x, weight, per_row);
  kernels(x, weight, per_row);
  closures(x, weight, per_row);
  back_end(x, weight);
  while (made_count > 0) vf_release(made[--made_count]);
  return 0;
}
