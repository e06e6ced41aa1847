/* A library's own tensor: counted storage on a device, and an offset into it. This is also the
 * adapter, so include dsp.h, which includes it. */
#ifndef TENSOR_H
#define TENSOR_H

enum { TENSOR_AXES = 4, TENSOR_NO_MEMORY = 100 };

struct storage {
  int references, buffer;
  int64_t length;
};

struct tensor {
  struct storage *storage;
  int axes;
  int64_t offset, shape[TENSOR_AXES], steps[TENSOR_AXES];
};

struct dsp_closure;

/* Zeros, in new storage. */
int tensor_new(struct tensor *result, const dsp_geometry *g);
void tensor_release(struct tensor *tensor);

/* Writes `values` into the elements of `base` that a chain of views names. */
int tensor_write_back(struct tensor *base, const struct dsp_closure *chain, size_t count,
                      const struct tensor *values);

/* The adapter. */
int dsp_geometry_of(dsp_geometry *g, const struct tensor *tensor);
int dsp_view_of(struct tensor *view, const struct tensor *base, const dsp_geometry *g);

#endif
