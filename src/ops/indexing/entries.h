/* Reading and writing the elements that an index tensor names. */
#ifndef VF_OPS_INDEXING_ENTRIES_H
#define VF_OPS_INDEXING_ENTRIES_H

#include "indexing/entry_loops.h"
#include "indexing/parts.h"

/* An index whose entries are all in range, with one entry per element that it names. */
typedef struct vf_entries {
  int64_t dim;
  vf_part index;
} vf_entries;

/* From an index with as many axes as self, as gather has it. */
vf_status vf_element_entries(vf_call *call, vf_entries *entries, const vf_tensor *self, int64_t dim,
                             const vf_tensor *index);

/* From a list of whole slices, as index_select has it. */
vf_status vf_slice_entries(vf_call *call, vf_entries *entries, const vf_tensor *self, int64_t dim,
                           const vf_tensor *index);

vf_status vf_read_entries(vf_call *call, vf_tensor *result, const vf_tensor *self,
                          const vf_entries *entries);

/* Updates the named elements of `target` in the order of the entries. `source` is 0-d, or at least
 * as large as the index. ADD multiplies it by `alpha`, which is as a vf_entry_job has it. */
vf_status vf_write_entries(vf_call *call, vf_tensor *target, const vf_entries *entries,
                           const vf_tensor *source, vf_update update, vf_scalar alpha);

/* Writes one value, as vf_fill_ converts it, with any update. */
vf_status vf_write_number(vf_call *call, vf_tensor *target, const vf_entries *entries,
                          vf_scalar value, vf_update update);

#endif
