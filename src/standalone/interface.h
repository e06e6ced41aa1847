/* The types that the ops and views take. Modules with one prefix share them. */
#ifndef PREFIX_SHARED_TYPES
#define PREFIX_SHARED_TYPES

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PREFIX_MAX_RANK 8
#define PREFIX_MAX_ITEMS 16 /* of a list in a closure */

typedef enum prefix_status {
  PREFIX_OK = 0,
  PREFIX_ERR_AXIS = 1,
  PREFIX_ERR_INDEX = 2,
  PREFIX_ERR_SHAPE = 3,
  PREFIX_ERR_DTYPE = 4,
  PREFIX_ERR_NAME = 5,
  PREFIX_ERR_DIM_BIND = 6,
  PREFIX_ERR_DIM_MISMATCH = 7,
  PREFIX_ERR_OVERLAP = 8,
  PREFIX_ERR_READONLY = 9,
  PREFIX_ERR_ARGUMENT = 10,
  PREFIX_ERR_UNSUPPORTED = 11,
  PREFIX_ERR_NOMEM = 12,
  PREFIX_ERR_IO = 13,
  PREFIX_ERR_FORMAT = 14,
  PREFIX_ERR_BACKEND = 15
} prefix_status;

typedef enum prefix_dtype {
  PREFIX_AUTO = 0, /* lets the op choose */
  PREFIX_BOOL = 1,
  PREFIX_INT8 = 2,
  PREFIX_INT16 = 3,
  PREFIX_INT32 = 4,
  PREFIX_INT64 = 5,
  PREFIX_UINT8 = 6,
  PREFIX_UINT16 = 7,
  PREFIX_UINT32 = 8,
  PREFIX_UINT64 = 9,
  PREFIX_FLOAT16 = 10,
  PREFIX_BFLOAT16 = 11,
  PREFIX_FLOAT32 = 12,
  PREFIX_FLOAT64 = 13
} prefix_dtype;

/* What a call may use, and where it leaves its message. Each thread needs its own. All zeros, or
 * NULL in its place, means the whole call without scratch. */
typedef struct prefix_context {
  int part, parts; /* the call does this part of so many, which are counted from 0 */
  void *scratch;
  size_t scratch_bytes;
  size_t scratch_wanted; /* after PREFIX_ERR_NOMEM: with this much, the call would get further */
  char message[256];     /* after any failure */
} prefix_context;

/* Strides count elements, and may be zero or negative. */
typedef struct prefix_tensor {
  void *data; /* the first element */
  prefix_dtype dtype;
  int rank;
  int64_t sizes[PREFIX_MAX_RANK], strides[PREFIX_MAX_RANK];
} prefix_tensor;

/* In these two, a count of -1 stands for all axes, or for an optional list that was left out. */
typedef struct prefix_ints {
  const int64_t *items;
  int64_t count;
} prefix_ints;

typedef struct prefix_floats {
  const double *items;
  int64_t count;
} prefix_floats;

typedef enum prefix_scalar_kind {
  PREFIX_SCALAR_NONE = 0,
  PREFIX_SCALAR_BOOL = 1, /* in `integer` */
  PREFIX_SCALAR_INT = 2,
  PREFIX_SCALAR_UINT = 3, /* the bits of a value above INT64_MAX, in `integer` */
  PREFIX_SCALAR_FLOAT = 4
} prefix_scalar_kind;

/* A number of any kind, or none: what an optional int, float or bool is passed as. */
typedef struct prefix_scalar {
  prefix_scalar_kind kind;
  int64_t integer;
  double real;
} prefix_scalar;

static inline prefix_scalar prefix_scalar_none(void) {
  const prefix_scalar scalar = {PREFIX_SCALAR_NONE, 0, 0};
  return scalar;
}

static inline prefix_scalar prefix_scalar_bool(bool value) {
  const prefix_scalar scalar = {PREFIX_SCALAR_BOOL, value, 0};
  return scalar;
}

static inline prefix_scalar prefix_scalar_int(int64_t value) {
  const prefix_scalar scalar = {PREFIX_SCALAR_INT, value, 0};
  return scalar;
}

static inline prefix_scalar prefix_scalar_float(double value) {
  const prefix_scalar scalar = {PREFIX_SCALAR_FLOAT, 0, value};
  return scalar;
}

static inline prefix_ints prefix_ints_of(const int64_t *items, int64_t count) {
  const prefix_ints list = {items, count};
  return list;
}

static inline prefix_floats prefix_floats_of(const double *items, int64_t count) {
  const prefix_floats list = {items, count};
  return list;
}

/* A tensor whose last axis is adjacent in memory. Too many sizes give one that calls refuse. */
static inline prefix_tensor prefix_row_major(void *data, prefix_dtype dtype, prefix_ints sizes) {
  prefix_tensor tensor = {data, dtype, -1, {0}, {0}};
  if (sizes.count < 0 || sizes.count > PREFIX_MAX_RANK) return tensor;
  tensor.rank = (int)sizes.count;
  uint64_t stride = 1;
  for (int axis = tensor.rank - 1; axis >= 0; axis--) {
    tensor.sizes[axis] = sizes.items[axis];
    tensor.strides[axis] = (int64_t)stride;
    stride *= sizes.items[axis] > 1 ? (uint64_t)sizes.items[axis] : 1;
  }
  return tensor;
}

#define PREFIX_NONE prefix_scalar_none()
#define PREFIX_FLATTEN INT64_MIN /* in place of one axis */
#define PREFIX_ALL_AXES prefix_ints_of(NULL, -1)

/* PREFIX_INTS(0, -1) and PREFIX_FLOATS(0.5) are lists that last until the end of the statement. */
#ifdef __cplusplus
extern "C++" {
#include <initializer_list>

template <class List, class Item> List prefix_list_of(std::initializer_list<Item> items) {
  return {items.begin(), static_cast<int64_t>(items.size())};
}
}
#define PREFIX_INTS(...) (prefix_list_of<prefix_ints, int64_t>({__VA_ARGS__}))
#define PREFIX_FLOATS(...) (prefix_list_of<prefix_floats, double>({__VA_ARGS__}))
#else
#define PREFIX_INTS(...)                         \
  prefix_ints_of((const int64_t[]){__VA_ARGS__}, \
                 (int64_t)(sizeof((const int64_t[]){__VA_ARGS__}) / sizeof(int64_t)))
#define PREFIX_FLOATS(...)                        \
  prefix_floats_of((const double[]){__VA_ARGS__}, \
                   (int64_t)(sizeof((const double[]){__VA_ARGS__}) / sizeof(double)))
#endif

#endif
