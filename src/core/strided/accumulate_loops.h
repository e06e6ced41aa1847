/* The loops of accumulate.c, which includes this once per instruction set. */

static VF_TARGET void VF_ISA_NAME(add_rows)(vf_plane totals, vf_plane terms, int64_t rows,
                                            int64_t columns) {
  add_all(totals, terms, rows, columns);
}
