/* Finding the lengths of named axes, for ops and for views. */
#ifndef VF_ENGINE_NESTS_LENGTHS_H
#define VF_ENGINE_NESTS_LENGTHS_H

#include "engine/plan.h"

static inline void vf_start_lengths(vf_lengths *lengths, const vf_named_axes *axes) {
  lengths->axes = axes;
  for (int axis = 0; axis < axes->count; axis++) lengths->items[axis] = -1;
}

/* Refuses a tensor that has fewer axes than its brackets have entries. */
VF_INTERNAL vf_status vf_check_entries(const char *name, const vf_brackets *brackets,
                                       vf_ints sizes);

/* See vf_plan_entry. */
VF_INTERNAL vf_status vf_take_entry(vf_lengths *lengths, const char *name,
                                    const vf_brackets *brackets, int entry, int64_t size);

/* The product of the lengths of an entry's axes; VF_NO_INTEGER if that overflows. */
VF_INTERNAL int64_t vf_entry_size(const vf_lengths *lengths, const vf_brackets *brackets,
                                  int entry);

/* Whether two entries are the same named axis, or the same ones joined in the same order. */
VF_INTERNAL bool vf_same_entry(const vf_brackets *a, int entry_of_a, const vf_brackets *b,
                               int entry_of_b);

/* Sets the stride of each named axis in brackets, from those of their entries. */
VF_INTERNAL void vf_split_strides(uint64_t *strides, const vf_lengths *lengths,
                                  const vf_brackets *brackets, const int64_t *of_entries);

/* The product of some lengths. `axes` has a bit for each. */
VF_INTERNAL double vf_multiply_lengths(const int64_t *lengths, uint32_t axes);

/* Refuses loops of more steps than docs/limits.md allows. */
VF_INTERNAL vf_status vf_check_steps(double steps);

/* An entry as a description spells it, such as "(h, g)". */
VF_INTERNAL vf_shown vf_show_entry(const vf_named_axes *axes, const vf_brackets *brackets,
                                   int entry);

#endif
