/* Reading a tensor's elements into the caller's memory, from any back end. */
#include <inttypes.h>

#include "backends/placed.h"
#include "core/error.h"
#include "core/tensor/scalar.h"
#include "core/text.h"

static vf_status read_into(void *buffer, size_t bytes, const vf_tensor *tensor) {
  if (tensor->bound > 0)
    return vf_error(VF_ERR_DIM_BIND, "the tensor has dims: make them positional with order first");
  if ((uint64_t)tensor->numel > bytes / vf_dtype_size(tensor->dtype))
    return vf_error(VF_ERR_ARGUMENT, "%zu bytes cannot hold %s%s", bytes,
                    vf_dtype_name(tensor->dtype), vf_show_ints(vf_all_sizes(tensor)).text);
  vf_slot room;
  vf_tensor *target, *source;
  VF_TRY(vf_borrow(&target, &room, tensor->dtype, vf_all_sizes(tensor), VF_NO_INTS, buffer, false));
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
