/* Causal multi-head attention with first-class dims, and as the formula of fused.lua. Both are
 * checked against plain loops.
 *
 *     viewfold generate fused.lua -o .
 *     cc -I. attention.c fused.c $(pkg-config --cflags --libs viewfold) -lm
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <viewfold/viewfold.h>

#include "fused.h"

enum { BATCH = 2, LENGTH = 7, HEADS = 3, FEATURES = 4, WIDTH = HEADS * FEATURES };

typedef float sequences[BATCH][LENGTH][WIDTH];

static void check(vf_status status) {
  if (status == VF_OK) return;
  (void)fprintf(stderr, "attention: %s\n", vf_last_error());
  exit(EXIT_FAILURE);
}

static vf_dim *new_dim(const char *name, int64_t size) {
  vf_dim *dim;
  check(vf_dim_new(&dim, name, size));
  return dim;
}

/* The weights with which each query sees the keys up to its own place. */
static vf_tensor *causal_softmax(const vf_tensor *scores, vf_dim *query, vf_dim *key) {
  vf_tensor *query_at, *key_at, *visible, *never, *masked, *weights;
  check(vf_from_dim(&query_at, query, scores));
  check(vf_from_dim(&key_at, key, scores));
  check(vf_le(&visible, key_at, query_at));
  check(vf_from_scalar(&never, VF_SCALAR(-INFINITY), scores));
  check(vf_where(&masked, visible, scores, never));
  check(vf_softmax(&weights, masked, VF_AXIS(key), VF_AUTO));

  vf_tensor *spent[] = {query_at, key_at, visible, never, masked};
  for (size_t i = 0; i < sizeof spent / sizeof spent[0]; i++) vf_release(spent[i]);
  return weights;
}

/* All three inputs, and the result, are [batch, length, heads * features]. Nothing is transposed or
 * reshaped: each op is told its own axis, and runs as if looped over the others. */
static vf_tensor *attend(const vf_tensor *queries, const vf_tensor *keys, const vf_tensor *values,
                         int64_t heads) {
  vf_dim *batch = new_dim("batch", VF_UNSIZED), *head = new_dim("head", heads);
  vf_dim *query = new_dim("query", VF_UNSIZED), *key = new_dim("key", VF_UNSIZED);
  vf_dim *feature = new_dim("feature", VF_UNSIZED);

  /* The group splits the last axis among the heads, which gives `feature` its size. */
  vf_tensor *q, *k, *v, *products, *root, *scores, *mixed, *result;
  check(vf_index(&q, queries, VF_AT(batch, query, VF_DIMS(head, feature))));
  check(vf_index(&k, keys, VF_AT(batch, key, VF_DIMS(head, feature))));
  check(vf_index(&v, values, VF_AT(batch, key, VF_DIMS(head, feature))));

  check(vf_vecdot(&products, q, k, VF_AXES(feature), false));
  check(vf_from_scalar(&root, VF_SCALAR(sqrt((double)vf_dim_size(feature))), products));
  check(vf_div(&scores, products, root));
  vf_tensor *weights = causal_softmax(scores, query, key);
  check(vf_vecdot(&mixed, weights, v, VF_AXES(key), false));
  check(vf_order(&result, mixed, VF_AT(batch, query, VF_DIMS(head, feature))));

  vf_tensor *spent[] = {q, k, v, products, root, scores, weights, mixed};
  for (size_t i = 0; i < sizeof spent / sizeof spent[0]; i++) vf_release(spent[i]);
  vf_dim *dims[] = {batch, head, query, key, feature};
  for (size_t i = 0; i < sizeof dims / sizeof dims[0]; i++) vf_dim_release(dims[i]);
  return result;
}

/* One element of the same result. */
static double attend_by_loops(sequences q, sequences k, sequences v, int batch, int query,
                              int column) {
  const int first = column - column % FEATURES;
  double total = 0, mixed = 0;
  for (int key = 0; key <= query; key++) {
    double product = 0;
    for (int f = first; f < first + FEATURES; f++) product += q[batch][query][f] * k[batch][key][f];
    const double weight = exp(product / sqrt(FEATURES));
    total += weight;
    mixed += weight * v[batch][key][column];
  }
  return mixed / total;
}

static vf_tensor *invent(sequences data, double frequency) {
  int n = 0;
  for (int batch = 0; batch < BATCH; batch++)
    for (int place = 0; place < LENGTH; place++)
      for (int column = 0; column < WIDTH; column++)
        data[batch][place][column] = (float)sin(frequency * ++n);
  vf_tensor *tensor;
  check(vf_from_array(&tensor, VF_FLOAT32, VF_INTS(BATCH, LENGTH, WIDTH), data));
  return tensor;
}

/* Releases the result. */
static bool agrees(const char *way, vf_tensor *result, sequences q, sequences k, sequences v) {
  sequences found;
  check(vf_to_array(result, found, sizeof found));
  vf_release(result);
  int agreeing = 0;
  for (int batch = 0; batch < BATCH; batch++)
    for (int query = 0; query < LENGTH; query++)
      for (int column = 0; column < WIDTH; column++)
        agreeing += fabs(found[batch][query][column] -
                         attend_by_loops(q, k, v, batch, query, column)) < 1e-5;
  printf("%s, %d of %d elements agree with plain loops\n", way, agreeing, BATCH * LENGTH * WIDTH);
  return agreeing == BATCH * LENGTH * WIDTH;
}

int main(void) {
  sequences q, k, v;
  vf_tensor *queries = invent(q, 0.7), *keys = invent(k, 1.9), *values = invent(v, 2.3), *fused;
  check(fused_attend(&fused, queries, keys, values, HEADS));
  const bool with_dims = agrees("With dims", attend(queries, keys, values, HEADS), q, k, v);
  const bool as_formula = agrees("As a formula", fused, q, k, v);
  vf_release(queries);
  vf_release(keys);
  vf_release(values);
  return with_dims && as_formula ? EXIT_SUCCESS : EXIT_FAILURE;
}
