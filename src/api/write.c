/* Writing a tensor or a number into a tensor. */
#include "backends/placed.h"
#include "core/error.h"
#include "core/tensor/overlap.h"
#include "core/tensor/scalar.h"
#include "core/text.h"
#include "labels/calls.h"

static vf_status copy_into(vf_tensor *self, const vf_tensor *source) {
  VF_TRY(vf_check_same_backend(self, source, "source"));
  if (!vf_broadcasts_to(vf_all_sizes(source), vf_all_sizes(self)))
    return vf_error(VF_ERR_SHAPE, "source has shape %s, which does not broadcast to %s",
                    vf_show_ints(vf_all_sizes(source)).text, vf_show_ints(vf_all_sizes(self)).text);
  VF_TRY(vf_check_writable(self, "self"));
  return vf_placed_write(self, source);
}

vf_status vf_copy_(vf_tensor *self, const vf_tensor *source) {
  VF_REQUIRE(self);
  VF_REQUIRE(source);
  if (self->labels || source->labels)
    return vf_blame("copy_", vf_labelled_write(self, source, copy_into));
  return vf_blame("copy_", copy_into(self, source));
}

/* The value must fit `dtype`, and is then converted to self's. */
static vf_status fill(vf_tensor *self, vf_scalar value, vf_dtype dtype) {
  vf_cell cell;
  vf_slot room;
  vf_tensor *source;
  VF_TRY(vf_check_mutable(self, "self"));
  VF_TRY(vf_store_scalar(&cell, dtype, value, "value"));
  VF_TRY(vf_borrow(&source, &room, dtype, VF_NO_INTS, VF_NO_INTS, cell.bytes, true));
  return vf_placed_write(self, source);
}

vf_status vf_fill_(vf_tensor *self, vf_scalar value) {
  VF_REQUIRE(self);
  return vf_blame("fill_", fill(self, value, self->dtype));
}

/* A 16-bit float tensor also keeps the number as a float32, which is what ops then read. */
vf_status vf_from_scalar(vf_tensor **result, vf_scalar value, const vf_tensor *beside) {
  VF_REQUIRE(result);
  const vf_dtype dtype = vf_scalar_dtype(value, beside ? beside->dtype : VF_AUTO);
  vf_tensor *made = NULL;
  vf_status status = beside ? vf_placed_empty(&made, dtype, VF_NO_INTS, beside)
                            : vf_new_root(&made, dtype, VF_NO_INTS, NULL);
  const bool narrow = vf_is_float(dtype) && vf_item_bytes(dtype) == 2;
  if (status == VF_OK) status = fill(made, value, narrow ? VF_FLOAT32 : dtype);
  if (status == VF_OK && narrow) {
    made->storage->holds_number = true;
    made->storage->number = (float)vf_scalar_as_double(value);
  }
  if (status == VF_OK)
    *result = made;
  else
    vf_release(made);
  return vf_blame(__func__, status);
}
