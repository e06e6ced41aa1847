/* The tensor of a small inference runtime, which knows nothing of viewfold. Like ggml's, it always
 * has four axes, lists the innermost first, and counts its strides in bytes. */
#ifndef RT_TENSOR_H
#define RT_TENSOR_H

#include <stddef.h>
#include <stdint.h>

#define RT_DIMS 4

enum rt_type { RT_F32, RT_F16, RT_I8, RT_I32, RT_Q8, RT_TYPES };

/* An element of RT_Q8 is one of these: 32 numbers, each of them `scale` times a byte. */
#define RT_BLOCK 32
struct rt_block {
  uint16_t scale; /* a float16 */
  int8_t values[RT_BLOCK];
};

struct rt_tensor {
  enum rt_type type;
  int64_t ne[RT_DIMS];
  size_t nb[RT_DIMS];
  void *data;
};

static inline size_t rt_type_size(enum rt_type type) {
  static const size_t sizes[RT_TYPES] = {4, 2, 1, 4, sizeof(struct rt_block)};
  return sizes[type];
}

static inline struct rt_tensor rt_matrix(enum rt_type type, int64_t columns, int64_t rows,
                                         void *data) {
  const size_t size = rt_type_size(type), row = size * (size_t)columns, all = row * (size_t)rows;
  const struct rt_tensor tensor = {type, {columns, rows, 1, 1}, {size, row, all, all}, data};
  return tensor;
}

#endif
