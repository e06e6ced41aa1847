/* A small inference runtime. Its tensors, memory and threads are its own, and viewfold computes. */
#ifndef EMBED_RUNTIME_H
#define EMBED_RUNTIME_H

#include <viewfold/viewfold.h>

#include "arena.h"
#include "pool.h"

#define TENSOR_MAX_RANK 4

/* Row-major floats. */
typedef struct tensor {
  int rank;
  int64_t sizes[TENSOR_MAX_RANK];
  float *data;
} tensor;

/* Each layer works along the last axis of its input. */
typedef enum layer_kind { LAYER_NORM, LAYER_LINEAR, LAYER_SOFTMAX } layer_kind;

typedef struct layer {
  layer_kind kind;
  tensor weights; /* [features] in a norm, [outputs, features] in a linear layer */
  tensor bias;    /* [features] in a norm */
  tensor output;  /* set by runtime_plan */
} layer;

typedef struct runtime {
  arena arena;
  pool pool;
  vf_allocator allocator;
} runtime;

/* viewfold's hooks are process-wide, so there is one runtime at a time. `memory` is aligned to
 * ARENA_ALIGNMENT. */
vf_status runtime_start(runtime *r, void *memory, size_t bytes, int threads);
void runtime_stop(runtime *r);

/* Finds each layer's output shape, and reserves its memory. It reads no data. */
vf_status runtime_plan(runtime *r, layer *layers, int count, const tensor *input);

/* Fills each layer's output, for an input of the planned shape. It never calls malloc. */
vf_status runtime_run(runtime *r, const layer *layers, int count, const tensor *input);

#endif
