/* All that the library's author writes: storage, the adapter, one kernel and a scatter. */
#include <stdlib.h>
#include <string.h>

#include "device.h"
#include "dsp.h"

static void place(struct tensor *tensor, struct storage *storage, const dsp_geometry *g) {
  *tensor = (struct tensor){.storage = storage, .axes = g->rank, .offset = g->offset};
  memcpy(tensor->shape, g->sizes, (size_t)g->rank * sizeof *g->sizes);
  memcpy(tensor->steps, g->strides, (size_t)g->rank * sizeof *g->strides);
  storage->references++;
}

int tensor_new(struct tensor *result, const dsp_geometry *g) {
  if (g->rank > TENSOR_AXES) return DSP_ERR_SHAPE;
  struct storage *storage = malloc(sizeof *storage);
  if (!storage) return TENSOR_NO_MEMORY;
  *storage = (struct storage){0, device_allocate(dsp_extent(g)), dsp_extent(g)};
  if (storage->buffer < 0) {
    free(storage);
    return TENSOR_NO_MEMORY;
  }
  place(result, storage, g);
  return DSP_OK;
}

void tensor_release(struct tensor *tensor) {
  if (tensor->storage && --tensor->storage->references == 0) {
    device_free(tensor->storage->buffer);
    free(tensor->storage);
  }
  tensor->storage = NULL;
}

int dsp_geometry_of(dsp_geometry *g, const struct tensor *tensor) {
  g->rank = tensor->axes;
  g->offset = tensor->offset;
  memcpy(g->sizes, tensor->shape, sizeof tensor->shape);
  memcpy(g->strides, tensor->steps, sizeof tensor->steps);
  return DSP_OK;
}

/* The view shares the base's storage, and keeps it alive. */
int dsp_view_of(struct tensor *view, const struct tensor *base, const dsp_geometry *g) {
  if (g->rank > TENSOR_AXES || dsp_extent(g) > base->storage->length) return DSP_ERR_SHAPE;
  place(view, base->storage, g);
  return DSP_OK;
}

static device_span span_of(const struct tensor *tensor) {
  return (device_span){tensor->storage->buffer, tensor->offset, tensor->steps};
}

/* With a stride of 0 along the summed axes, one launch adds each lane into its result. */
int dsp_sum_kernel(struct tensor *result, const dsp_geometry *shapes, const struct tensor *self,
                   dsp_ints dim, bool keepdim) {
  bool is_summed[TENSOR_AXES] = {false};
  int64_t strides[TENSOR_AXES] = {0};
  const int status = tensor_new(result, &shapes[0]);
  if (status != DSP_OK) return status;
  for (int i = 0; i < dim.count; i++) is_summed[dim.items[i]] = true;
  for (int axis = 0, next = 0; axis < self->axes; axis++) {
    if (!is_summed[axis]) strides[axis] = result->steps[next];
    if (!is_summed[axis] || keepdim) next++;
  }
  const device_span totals = {result->storage->buffer, 0, strides};
  device_launch(DEVICE_ADD, totals, span_of(self), self->axes, self->shape);
  return DSP_OK;
}

int tensor_write_back(struct tensor *base, const dsp_closure *chain, size_t count,
                      const struct tensor *values) {
  dsp_geometry g, places;
  dsp_geometry_of(&g, base);
  const int status = dsp_chain_invert(&places, &g, chain, count);
  if (status != DSP_OK) return status;
  if (values->axes != places.rank ||
      memcmp(values->shape, places.sizes, (size_t)places.rank * sizeof *places.sizes) != 0)
    return DSP_ERR_SHAPE;
  const device_span to = {base->storage->buffer, places.offset, places.strides};
  device_launch(DEVICE_COPY, to, span_of(values), places.rank, places.sizes);
  return DSP_OK;
}
