/* The runtime's graphs: a list of nodes, which a few threads go through together. */
#ifndef RT_GRAPH_H
#define RT_GRAPH_H

#include <stdbool.h>

#include "tensor.h"

#define RT_MAX_THREADS 16

enum rt_op { RT_RMS_NORM, RT_QUANTIZE, RT_CROSS_ENTROPY };

struct rt_node {
  enum rt_op op;
  const struct rt_tensor *inputs[2];
  struct rt_tensor *output;
};

/* On false, the reason has gone to stderr. */
bool rt_compute(const struct rt_node *nodes, int count, int threads);

#endif
