/* diff. */
#include <string.h>
#include <viewfold/indexing_kernels.h>

/* Defines the kernel of a dtype. Each pass but the last leaves one element fewer in scratch memory.
 * `number` is unsigned for integers, so that they wrap. */
#define DIFF(dtype, type, number, operator)                                                   \
  typedef type dtype##_element;                                                               \
  vf_status vf_diff_##dtype(vf_call *call, dtype##_element *result, const dtype##_element *x, \
                            int64_t n, int64_t times) {                                       \
    if (times >= n) return VF_OK;                                                             \
    if (times == 0) memcpy(result, x, (size_t)n * sizeof *x);                                 \
    dtype##_element *between = times > 1 ? vf_scratch(call, (size_t)n * sizeof *x) : result;  \
    if (!between) return VF_ERR_NOMEM;                                                        \
    for (int64_t pass = 1; pass <= times; pass++) {                                           \
      dtype##_element *to = pass == times ? result : between;                                 \
      for (int64_t i = 0; i < n - pass; i++)                                                  \
        to[i] = (type)((number)x[i + 1] operator(number) x[i]);                               \
      x = to;                                                                                 \
    }                                                                                         \
    return VF_OK;                                                                             \
  }

DIFF(bool, bool, bool, !=)
DIFF(int32, int32_t, uint32_t, -)
DIFF(int64, int64_t, uint64_t, -)
DIFF(uint64, uint64_t, uint64_t, -)
DIFF(float32, float, float, -)
DIFF(float64, double, double, -)
