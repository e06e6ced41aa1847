/* The loop that a pointwise op's function is inlined into, for one kernel and instruction set. */

static VF_TARGET void VF_FN(loop_apply)(void *states, const vf_block *block) {
  (void)states;
  const vf_cursor cursor = VF_FN(block_start)(block, true, true), *at = &cursor;
  const vf_context context = VF_FN(block_context)(block);
  const int64_t rows = block->rows, columns = block->columns;
  const bool single = false;
  for (int64_t row = 0; row < rows; row++) {
    for (int64_t column = 0; column < columns; column += VF_WIDTH) {
#define VF_COMPUTE_RESULT(i, kind) \
  const vf_##kind result##i = VF_FN(VF_APPLY)(VF_EACH_OPERAND(VF_LOAD_OPERAND), context);
      VF_RESULTS(VF_COMPUTE_RESULT)
#undef VF_COMPUTE_RESULT
      VF_RESULTS(VF_STORE_RESULT)
    }
  }
}

static const vf_loops VF_FN(loops) = {
    .width = VF_WIDTH, .integers = VF_INTEGERS_DTYPE, .finish = VF_FN(loop_apply)};
