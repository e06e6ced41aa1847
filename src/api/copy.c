/* The public copies and writes. */
#include <inttypes.h>
#include <viewfold/backend.h>

#include "backends/placed.h"
#include "core/error.h"
#include "core/tensor/overlap.h"
#include "core/tensor/scalar.h"
#include "core/text.h"
#include "labels/calls.h"
#include "labels/stored.h"

static vf_status copy_unless(vf_tensor **result, const vf_tensor *self, vf_dtype dtype,
                             bool reuse) {
  if (reuse) {
    *result = vf_retain(self);
    return VF_OK;
  }
  VF_TRY(vf_placed_copy(result, self, dtype));
  vf_share_labels(*result, self);
  return VF_OK;
}

vf_status vf_clone(vf_tensor **result, const vf_tensor *self) {
  VF_REQUIRE(result);
  VF_REQUIRE(self);
  return vf_blame("clone", copy_unless(result, self, self->dtype, false));
}

vf_status vf_contiguous(vf_tensor **result, const vf_tensor *self) {
  VF_REQUIRE(result);
  VF_REQUIRE(self);
  return vf_blame("contiguous", copy_unless(result, self, self->dtype, vf_is_contiguous(self)));
}

vf_status vf_cast(vf_tensor **result, const vf_tensor *self, vf_dtype dtype) {
  VF_REQUIRE(result);
  VF_REQUIRE(self);
  return vf_blame("cast",
                  copy_unless(result, self, dtype, dtype == self->dtype || dtype == VF_AUTO));
}

vf_status vf_to_backend(vf_tensor **result, const vf_tensor *self, vf_backend *backend) {
  VF_REQUIRE(result);
  VF_REQUIRE(self);
  VF_REQUIRE(backend);
  if (vf_backend_of(self) == backend) return copy_unless(result, self, self->dtype, true);
  VF_TRY(vf_blame(__func__, vf_placed_move(result, self, backend)));
  vf_share_labels(*result, self);
  return VF_OK;
}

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
  vf_slot slot;
  vf_tensor *source;
  VF_TRY(vf_check_mutable(self, "self"));
  VF_TRY(vf_store_scalar(&cell, dtype, value, "value"));
  VF_TRY(vf_borrow(&source, &slot, dtype, VF_NO_INTS, VF_NO_INTS, cell.bytes, true));
  return vf_placed_write(self, source);
}

vf_status vf_fill_(vf_tensor *self, vf_scalar value) {
  VF_REQUIRE(self);
  return vf_blame("fill_", fill(self, value, self->dtype));
}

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

static vf_status read_into(void *buffer, size_t bytes, const vf_tensor *tensor) {
  if (tensor->bound > 0)
    return vf_error(VF_ERR_DIM_BIND, "the tensor has dims: make them positional with order first");
  if ((uint64_t)tensor->numel > bytes / vf_dtype_size(tensor->dtype))
    return vf_error(VF_ERR_ARGUMENT, "%zu bytes cannot hold %s%s", bytes,
                    vf_dtype_name(tensor->dtype), vf_show_ints(vf_all_sizes(tensor)).text);
  vf_slot slot;
  vf_tensor *target, *source;
  VF_TRY(vf_borrow(&target, &slot, tensor->dtype, vf_all_sizes(tensor), VF_NO_INTS, buffer, false));
  VF_TRY(vf_placed_read(&source, tensor));
  const vf_status status = vf_placed_write(target, source);
  vf_release(source);
  return status;
}

vf_status vf_to_array(const vf_tensor *tensor, void *buffer, size_t bytes) {
  VF_REQUIRE(tensor);
  return vf_blame(__func__, read_into(buffer, bytes, tensor));
}

vf_status vf_item(vf_scalar *value, const vf_tensor *tensor) {
  vf_cell cell;
  VF_REQUIRE(value);
  VF_REQUIRE(tensor);
  if (tensor->bound == 0 && tensor->numel != 1)
    return vf_error(VF_ERR_SHAPE, "item: the tensor has %" PRId64 " elements, but must have one",
                    tensor->numel);
  VF_TRY(vf_blame("item", read_into(cell.bytes, sizeof cell, tensor)));
  *value = vf_load_scalar(cell.bytes, tensor->dtype);
  return VF_OK;
}
