/* What the kernels of formulas call, besides their functions and their ports. */

/* How many values of a row each member keeps in registers. The general form keeps one, which is
 * quicker to compile, and takes the elements in the same order. */
#define VF_CHUNK (VF_IS_SPECIAL ? 16 : 1)
#define VF_UNROLL _Pragma("unroll")

#define VF_GLOBAL_ID (VF_GROUP_ID * VF_ITEM_COUNT + VF_ITEM_ID)

typedef int64_t vf_offset;

VF_INLINE int64_t vf_at_most(int64_t value, int64_t limit) { return value < limit ? value : limit; }
VF_INLINE int64_t vf_at_least(int64_t value, int64_t limit) {
  return value > limit ? value : limit;
}
VF_INLINE int vf_lesser(int a, int b) { return a < b ? a : b; }
VF_INLINE bool vf_within(int64_t position, int64_t n) { return (uint64_t)position < (uint64_t)n; }
#define vf_first_integer(x) vf_integer_of(vf_number_of(x))

VF_INLINE int64_t vf_integer_of(vf_number x) {
  return VF_IS_FLOAT ? vf_real_to_integer((double)x) : (int64_t)x;
}

/* All that fail write the same value, so their order does not matter. */
VF_INLINE void vf_check_position(VF_GLOBAL int *status, int64_t position, int64_t n) {
  if (!vf_within(position, n)) *status = 1;
}

/* ---- Buffers ---- */

VF_INLINE VF_GLOBAL char *vf_find_buffer(const VF_GLOBAL vf_work *work, VF_GLOBAL char *values,
                                         int buffer) {
  return values + ((const VF_GLOBAL int64_t *)(work->loops + work->nests[VF_NEST_COUNT]))[buffer];
}

#define vf_at(items, at) (items)[at]
#define vf_put_one(items, at, x) ((items)[at] = (x))
#define vf_put_int vf_put_one

/* ---- Sums ---- */

/* A sum, and what its additions have rounded away, by Knuth's two-sum. */
typedef struct {
  vf_vec sum, carry;
} vf_total;

VF_INLINE vf_total vf_no_terms(void) {
  const vf_total total = {vf_vec_of(0), vf_vec_of(0)};
  return total;
}

VF_INLINE void vf_add_term(vf_total *total, vf_vec term) {
  const vf_vec sum = vf_vec_add(total->sum, term), taken = vf_vec_sub(sum, total->sum);
  const vf_vec lost =
      vf_vec_add(vf_vec_sub(total->sum, vf_vec_sub(sum, taken)), vf_vec_sub(term, taken));
  total->carry = vf_vec_add(total->carry, lost);
  total->sum = sum;
}

/* Beside an infinite sum the carry is NaN. */
VF_INLINE vf_vec vf_sum_of(vf_total total) {
  return vf_vec_is_finite(total.carry) ? vf_vec_add(total.sum, total.carry) : total.sum;
}
