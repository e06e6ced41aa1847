#include "pool.h"

#define MOST_ELEMENTS 1200

void pool_start(pool *p, input *in) {
  *p = (pool){.in = in};
  for (int i = 0; i < POOL_DIMS; i++) REQUIRE(vf_dim_new(&p->dims[i], "d", VF_UNSIZED) == VF_OK);
}

void pool_end(pool *p) {
  for (int i = 0; i < POOL_TENSORS; i++) vf_release(p->tensors[i]);
  for (int i = 0; i < POOL_DIMS; i++) vf_dim_release(p->dims[i]);
}

void pool_add(pool *p, vf_tensor *tensor) {
  if (!tensor) return;
  vf_release(p->tensors[POOL_TENSORS - 1]);
  memmove(p->tensors + 1, p->tensors, (POOL_TENSORS - 1) * sizeof(vf_tensor *));
  p->tensors[0] = tensor;
}

/* By doubling, since the fuzzer traces every round of a loop. */
static void repeat_pattern(double *items, int64_t length, const double *pattern, int64_t period) {
  for (int64_t done = 0, count; done < length; done += count) {
    count = done ? done : period;
    if (count > length - done) count = length - done;
    memcpy(items + done, done ? items : pattern, (size_t)count * sizeof *items);
  }
}

/* `length` elements that repeat a few numbers, or NULL. */
static void *take_elements(pool *p, vf_dtype dtype, int64_t length) {
  double pattern[7] = {0};
  const int period = 1 + take_below(p->in, COUNT_OF(pattern));
  for (int i = 0; i < period; i++) pattern[i] = take_real(p->in);

  vf_tensor *wide = NULL, *narrow = NULL;
  const size_t bytes = (size_t)length * vf_dtype_size(dtype);
  void *memory = NULL;
  if (succeeded(vf_empty(&wide, VF_FLOAT64, VF_INTS(length)))) {
    repeat_pattern(vf_data(wide), length, pattern, period);
    if (succeeded(vf_cast(&narrow, wide, dtype)) && bytes > 0 && (memory = malloc(bytes)))
      memcpy(memory, vf_data(narrow), bytes);
  }
  vf_release(wide);
  vf_release(narrow);
  return memory;
}

vf_tensor *take_new_tensor(pool *p, vf_dtype dtype, vf_ints sizes) {
  int64_t strides[MOST_ITEMS];
  uint64_t offset = 0, length = 1; /* These may wrap, and vf_wrap must then notice. */
  const bool dense = take_below(p->in, 2) == 0;
  for (int64_t i = sizes.count - 1; i >= 0; i--) {
    strides[i] = dense ? (int64_t)length : take_integer(p->in);
    const uint64_t span = sizes.items[i] > 0 ? (uint64_t)strides[i] * (sizes.items[i] - 1) : 0;
    length += strides[i] < 0 ? -span : span;
    offset -= strides[i] < 0 ? span : 0;
  }
  length %= 8 * MOST_ELEMENTS;
  vf_tensor *tensor = NULL;
  void *memory = take_elements(p, dtype, (int64_t)length);
  if (!succeeded(vf_wrap(&tensor, dtype, sizes, vf_ints_of(strides, sizes.count), memory,
                         length * vf_dtype_size(dtype), (int64_t)offset, take_rarely(p->in), free,
                         memory)))
    free(memory);
  return tensor;
}

bool is_small(const vf_tensor *tensor) {
  const vf_dims dims = vf_bound_dims(tensor);
  double elements = (double)vf_numel(tensor);
  for (int64_t i = 0; i < dims.count; i++) elements *= (double)vf_dim_size(dims.items[i]);
  return elements <= MOST_ELEMENTS || strcmp(vf_backend_name(vf_backend_of(tensor)), "meta") == 0;
}

vf_tensor *take_any_tensor(pool *p) {
  vf_tensor *tensor = take_one_of(p->in, p->tensors);
  return tensor ? tensor : p->tensors[0];
}

vf_tensor *take_small_tensor(pool *p) {
  vf_tensor *tensor = take_any_tensor(p);
  return tensor && is_small(tensor) ? tensor : NULL;
}

vf_dtype take_dtype(pool *p) { return (vf_dtype)take_below(p->in, VF_FLOAT64 + 2); }

vf_scalar take_scalar(pool *p) {
  switch (take_below(p->in, 6)) {
  case 0: return VF_NONE;
  case 1: return vf_scalar_float(take_real(p->in));
  case 2: return vf_scalar_uint((uint64_t)take_integer(p->in));
  case 3: return vf_scalar_bool(take_below(p->in, 2));
  default: return vf_scalar_int(take_integer(p->in));
  }
}

const char *take_name(pool *p) {
  static const char *const names[] = {NULL, "a", "b", "c", "...", "", "1"};
  return take_one_of(p->in, names);
}

vf_dim *take_dim(pool *p) { return take_one_of(p->in, p->dims); }

static int take_count(pool *p) {
  return take_rarely(p->in) ? take_below(p->in, MOST_ITEMS + 3) - 2 : take_below(p->in, 5);
}

vf_ints take_ints(pool *p, room *r) {
  const int count = take_count(p);
  for (int i = 0; i < count; i++) r->ints[i] = i < 8 ? take_integer(p->in) : 1;
  return vf_ints_of(r->ints, count);
}

static vf_floats take_floats(pool *p, room *r) {
  const int count = take_count(p);
  for (int i = 0; i < count; i++) r->floats[i] = i < 8 ? take_real(p->in) : 1;
  return vf_floats_of(r->floats, count);
}

vf_axis take_axis(pool *p) {
  switch (take_below(p->in, 8)) {
  case 7: return VF_FLATTEN;
  case 6: return vf_axis_named(take_name(p));
  case 5: return vf_axis_bound(take_dim(p));
  default: return vf_axis_at(take_integer(p->in));
  }
}

static vf_axes take_axes(pool *p, room *r) {
  const int count = take_count(p);
  for (int i = 0; i < count; i++) r->axes[i] = i < 8 ? take_axis(p) : vf_axis_at(i);
  return vf_axes_of(r->axes, count);
}

static const char *take_text(pool *p, const char *const *choices) {
  int count = 0;
  while (choices && choices[count]) count++;
  return count == 0 || take_rarely(p->in) ? take_name(p) : choices[take_below(p->in, count)];
}

vf_value take_argument(pool *p, const vf_param_info *param, room *r) {
  if (param->default_text && take_below(p->in, 3) == 0) return param->default_value;
  if (param->optional && param->type <= VF_TYPE_BOOL) return (vf_value){.scalar = take_scalar(p)};
  switch (param->type) {
  case VF_TYPE_INT: return (vf_value){.integer = take_integer(p->in)};
  case VF_TYPE_FLOAT: return (vf_value){.real = take_real(p->in)};
  case VF_TYPE_BOOL: return (vf_value){.boolean = take_below(p->in, 2)};
  case VF_TYPE_STR: return (vf_value){.text = take_text(p, param->choices)};
  case VF_TYPE_SCALAR: return (vf_value){.scalar = take_scalar(p)};
  case VF_TYPE_DTYPE: return (vf_value){.dtype = take_dtype(p)};
  case VF_TYPE_TENSOR: return (vf_value){.tensor = take_small_tensor(p)};
  case VF_TYPE_DIM: return (vf_value){.axis = take_axis(p)};
  case VF_TYPE_INTS: return (vf_value){.ints = take_ints(p, r)};
  case VF_TYPE_DIMS: return (vf_value){.axes = take_axes(p, r)};
  case VF_TYPE_FLOATS: return (vf_value){.floats = take_floats(p, r)};
  }
  abort(); /* With no default, the compiler warns of a type that is missing above. */
}
