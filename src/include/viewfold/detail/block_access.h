/* Reading and writing the elements of a vf_block, for one kernel and instruction set. */

#define vf_cursor VF_FN(block_cursor)
#define vf_stored_vec VF_RESULT_TYPE
#define vf_stored_ivec VF_FN(vec_int)

/* A row of a block. It is a local copy, so the compiler knows that no store changes it. */
#define VF_DECLARE_RESULT(i, kind) \
  vf_stored_##kind *result##i;     \
  int64_t result_pitch##i;
typedef struct {
  const VF_ELEMENT_TYPE *operands[VF_OPERANDS];
  int64_t pitches[VF_OPERANDS];
  VF_RESULTS(VF_DECLARE_RESULT)
} vf_cursor;
#undef VF_DECLARE_RESULT

/* Only the sides that a loop uses are set in its block. */
VF_INLINE vf_cursor VF_FN(block_start)(const vf_block *block, bool reads, bool writes) {
  vf_cursor at;
  VF_UNROLL
  for (int i = 0; i < VF_OPERANDS; i++) {
    at.operands[i] = reads ? block->operands[i] : NULL;
    at.pitches[i] = reads ? block->operand_pitch[i] : 0;
  }
#define VF_START_RESULT(i, kind)                    \
  at.result##i = writes ? block->results[i] : NULL; \
  at.result_pitch##i = writes ? block->result_pitch[i] : 0;
  VF_RESULTS(VF_START_RESULT)
#undef VF_START_RESULT
  return at;
}

VF_INLINE vf_context VF_FN(block_context)(const vf_block *block) {
  const vf_value *args = block->args;
  (void)args;
#define VF_SET_PARAM(type, name, value) .name = (value),
  return (vf_context){.n = block->n, .seen = block->seen, VF_PARAMS(VF_SET_PARAM)};
#undef VF_SET_PARAM
}

/* With `single`, one element fills the vector. */
VF_INLINE vf_vec VF_FN(block_load)(const vf_cursor *at, int operand, int64_t row, int64_t column,
                                   bool single) {
  const VF_ELEMENT_TYPE *items = at->operands[operand] + row * at->pitches[operand] + column;
  if (single) return vf_vec_of(items[0]);
  if (sizeof *items != sizeof(vf_number)) return (vf_vec){VF_EACH_LANE(VF_LANE_ITEM, items)};
  vf_vec whole;
  memcpy(&whole, items, sizeof whole);
#if VF_X86 && VF_ISA_BYTES > 16 && !defined(__clang__)
  /* gcc would load it again for each use, and a load that spans two cache lines is slow. */
  __asm__("" : "+v"(whole));
#endif
  return whole;
}

/* Asks for the operands' elements that lie `bytes` beyond a vector. They need not exist. */
VF_INLINE void VF_FN(block_prefetch)(const vf_cursor *at, int64_t row, int64_t column,
                                     int64_t bytes) {
  VF_UNROLL
  for (int i = 0; i < VF_OPERANDS; i++)
    VF_PREFETCH((uintptr_t)(at->operands[i] + row * at->pitches[i] + column) + (uintptr_t)bytes);
}

/* The same for the results, whose lines are read before they are written. */
VF_INLINE void VF_FN(block_prefetch_results)(const vf_cursor *at, int64_t row, int64_t column,
                                             int64_t bytes) {
#define VF_PREFETCH_RESULT(i, kind) \
  VF_PREFETCH((uintptr_t)(at->result##i + row * at->result_pitch##i + column) + (uintptr_t)bytes);
  VF_RESULTS(VF_PREFETCH_RESULT)
#undef VF_PREFETCH_RESULT
}

/* With `single`, only the first lane is stored. */
VF_INLINE void VF_FN(block_store_vec)(vf_stored_vec *items, vf_vec value, bool single) {
#if VF_WIDTH > 1
  typedef vf_stored_vec narrow __attribute__((vector_size(VF_WIDTH * sizeof *items)));
  const narrow stored = __builtin_convertvector(value, narrow);
  if (!single)
    memcpy(items, &stored, sizeof stored);
  else
#endif
    *items = (vf_stored_vec)VF_LANE(value, 0);
  (void)single;
}

VF_INLINE void VF_FN(block_store_ivec)(vf_stored_ivec *items, vf_ivec value, bool single) {
  if (single)
    *items = VF_LANE(value, 0);
  else
    memcpy(items, &value, sizeof value);
}

/* For functions that have `at`, `row`, `column` and `single` in scope. */
#define VF_LOAD_OPERAND(i) VF_FN(block_load)(at, i, row, column, single)
#define VF_STORE_RESULT(i, kind) \
  VF_FN(block_store_##kind)(at->result##i + row * at->result_pitch##i + column, result##i, single);
#define VF_INTEGERS_DTYPE (VF_NUMBER_BYTES == 4 ? VF_INT32 : VF_INT64)
