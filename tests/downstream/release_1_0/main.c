/* Prints the answers of the module's ops, of a back end of its own, and of some stock functions. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ops.h"
#include "ops_count.h"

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
  printf("%s: %s", what, vf_dtype_name(vf_dtype_of(tensor)));
  for (int i = 0; i < vf_rank(tensor); i++)
    printf("[%s%d]", vf_name(tensor, i) ? vf_name(tensor, i) : "", (int)vf_size(tensor, i));
  for (int64_t i = 0; i < vf_numel(tensor); i++) printf(" %.4g", items[i]);
  printf("\n");
  vf_release(wide);
}

#define SHOW(what, call) (must(call), show(what, LAST))
#define REFUSED(call) printf("refused: %s\n", vf_status_name(call))

static void lanes(const vf_tensor *x, const vf_tensor *counts) {
  vf_tensor **values = NEW, *none;
  SHOW("pick, index", old_pick(values, NEW, counts, 2, VF_AXIS(1), "back", true));
  show("pick", *values);
  REFUSED(old_pick(&none, &none, counts, 5, VF_AXIS(1), "back", true));
  REFUSED(old_pick(&none, &none, counts, 1, VF_AXIS(1), "middle", true));
  SHOW("smooth", old_smooth(NEW, x, VF_AXIS(-1), 0.5));
  SHOW("smooth in place", old_smooth_(LAST, VF_AXIS(0), 0.25));
  SHOW("smooth into out", old_smooth_out(LAST, x, VF_AXIS(0), 0.5));
  SHOW("smooth of integers", old_smooth(NEW, counts, VF_FLATTEN, 0.5));
  REFUSED(old_smooth(&none, x, VF_AXIS(2), 0.5));
  REFUSED(old_smooth(&none, x, VF_AXIS(0), 2));
  SHOW("lagged", old_lagged(NEW, counts, VF_AXIS(1), 1, VF_NONE));
  SHOW("lagged and scaled", old_lagged(NEW, counts, VF_AXIS(1), 3, VF_SCALAR(2)));
  SHOW("lagged past the end", old_lagged(NEW, counts, VF_AXIS(1), 9, VF_NONE));
}

static void vectors(const vf_tensor *x, const vf_tensor *counts) {
  vf_tensor **values = NEW;
  SHOW("loudest, index", old_loudest(values, NEW, x, VF_AXIS(1), false));
  show("loudest", *values);
  values = NEW;
  SHOW("quietest, index", old_quietest(values, NEW, x, VF_FLATTEN, false));
  SHOW("weighted", old_weighted(NEW, x, VF_AXES(0), true, counts, VF_AUTO));
  SHOW("weighted integers", old_weighted(NEW, counts, VF_ALL_AXES, false, counts, VF_AUTO));
  SHOW("weighted as floats", old_weighted(NEW, counts, VF_AXES(1), false, counts, VF_FLOAT32));
  SHOW("normalize", old_normalize(NEW, x, VF_AXES(1)));
  must(vf_from_array(NEW, VF_FLOAT32, VF_INTS(2), (const float[]){3e30F, 4e30F}));
  const vf_tensor *huge = LAST;
  SHOW("normalize past overflow", old_normalize(NEW, huge, VF_ALL_AXES));
  SHOW("running_norm", old_running_norm(NEW, x, VF_AXIS(1)));
  SHOW("leaky", old_leaky(NEW, x, 0.25));
  SHOW("leaky in place", old_leaky_(LAST, 2));
  SHOW("exceeds", old_exceeds(NEW, x, counts));
  SHOW("tile", old_tile(NEW, counts, 2, VF_SCALAR(10)));
}

static void views(const vf_tensor *x) {
  vf_tensor_list channels;
  vf_closure *closure;
  must(vf_clone(NEW, x));
  vf_tensor *base = LAST;
  must(vf_record_views(base, true));
  SHOW("crop", old_crop(NEW, base, VF_AXES(-1, 0), VF_INTS(3, 1)));
  must(old_deinterleave(&channels, base, 2, VF_AXIS(-1)));
  show("deinterleave", channels.items[1]);
  must(vf_closure_of(&closure, channels.items[1]));
  must(vf_fill_(channels.items[0], VF_SCALAR(7)));
  show("written through", base);
  SHOW("replayed", vf_replay(NEW, closure, x));
  const vf_tensor *odd = LAST;
  must(vf_zeros(NEW, VF_FLOAT32, VF_INTS(2, 4)));
  const vf_tensor *zeros = LAST;
  SHOW("inverted", vf_replay_inverse(NEW, closure, zeros, odd));
  vf_closure_release(closure);
  vf_tensor_list_release(&channels);
  REFUSED(old_deinterleave(&channels, base, 3, VF_AXIS(-1)));
}

static void labels_and_tables(const vf_tensor *x) {
  const vf_op *op;
  vf_dim *row;
  must(vf_rename(NEW, x, VF_NAMES("N", "T")));
  const vf_tensor *named = LAST;
  SHOW("named", old_every_nth(NEW, named, VF_AXIS("T"), 3));
  SHOW("stock sum", vf_sum(NEW, named, VF_AXES("N"), false, VF_AUTO));
  SHOW("stock softmax", vf_softmax(NEW, named, VF_AXIS("T"), VF_AUTO));
  must(vf_dim_new(&row, "row", VF_UNSIZED));
  must(vf_index(NEW, x, VF_AT(row)));
  const vf_tensor *rows = LAST;
  must(old_normalize(NEW, rows, VF_ALL_AXES));
  rows = LAST;
  SHOW("over a dim", vf_order(NEW, rows, VF_AT(row)));
  vf_dim_release(row);
  must(vf_find_op(&op, &old_ops_module, "smooth"));
  const vf_value args[] = {vf_op_param(op, 0)->default_value, vf_op_param(op, 1)->default_value};
  SHOW("by name", vf_op_call(op, NEW, x, args));
  printf("ops: %d, and by the template %d\n", old_ops_module.op_count, OP_COUNT);
}

static vf_status allocate(vf_call *call, void *context, void **handle, size_t bytes) {
  (void)context;
  *handle = malloc(bytes);
  return *handle ? VF_OK : vf_fail(call, VF_ERR_NOMEM, "out of memory");
}

static void release(void *context, void *handle) { (void)context, free(handle); }

static vf_status upload(vf_call *call, void *context, void *handle, size_t offset, const void *from,
                        size_t bytes) {
  (void)call, (void)context;
  memcpy((char *)handle + offset, from, bytes);
  return VF_OK;
}

static vf_status download(vf_call *call, void *context, void *handle, size_t offset, void *to,
                          size_t bytes) {
  (void)call, (void)context;
  memcpy(to, (const char *)handle + offset, bytes);
  return VF_OK;
}

static vf_status native_leaky(vf_call *call, void *calls, const vf_buffer *result,
                              const vf_buffer *self, double slope) {
  if (slope == 0) return vf_decline(call);
  const float *from = self->handle;
  float *to = result->handle;
  for (int64_t i = 0; i < self->numel; i++) to[i] = from[i] < 0 ? from[i] * (float)slope : from[i];
  ++*(int *)calls;
  return VF_OK;
}

static void back_end(const vf_tensor *x) {
  int calls = 0;
  const vf_backend_table table = {.size = sizeof table,
                                  .name = "heap",
                                  .context = &calls,
                                  .allocate = allocate,
                                  .free = release,
                                  .upload = upload,
                                  .download = download};
  vf_backend *heap;
  const vf_op *leaky;
  must(vf_backend_new(&heap, &table));
  must(old_backend_set_leaky(heap, native_leaky));
  must(vf_to_backend(NEW, x, heap));
  const vf_tensor *there = LAST;
  SHOW("native", old_leaky(NEW, there, 0.5));
  SHOW("declined", old_leaky(NEW, there, 0));
  must(old_every_nth(NEW, there, VF_AXIS(1), 2));
  must(vf_fill_(LAST, VF_SCALAR(0)));
  show("written on the back end", there);
  must(vf_find_op(&leaky, &old_ops_module, "leaky"));
  printf("native calls: %d, fallbacks: %d\n", calls, (int)vf_backend_fallbacks(heap, leaky));
  vf_backend_release(heap);
}

int main(void) {
  must(vf_from_array(NEW, VF_FLOAT32, VF_INTS(2, 4), (const float[]){3, -4, 1, 4, -8, 2, -1, 6}));
  must(vf_from_array(NEW, VF_INT16, VF_INTS(2, 4), (const int16_t[]){1, 4, 9, 16, 2, 3, 5, 7}));
  lanes(made[0], made[1]);
  vectors(made[0], made[1]);
  views(made[0]);
  labels_and_tables(made[0]);
  back_end(made[0]);
  while (made_count > 0) vf_release(made[--made_count]);
  return 0;
}
