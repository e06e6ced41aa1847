#include "transformer.h"

#include "ops.h"
#include "support.h"

static float *floats(int64_t count) { return allocate(count, sizeof(float)); }

struct transformer new_transformer(const struct model *m, int64_t length, int threads) {
  struct cache *caches = allocate(m->layers, sizeof *caches);
  for (int64_t layer = 0; layer < m->layers; layer++)
    caches[layer] = (struct cache){floats(length * m->key_width), floats(length * m->key_width)};
  const int64_t widest = m->width > m->hidden_width ? m->width : m->hidden_width;
  const size_t scratch_bytes = nn_attend_scratch(m->key_heads, m->heads / m->key_heads,
                                                 m->head_width, length, m->head_width);
  return (struct transformer){
      .model = m,
      .multiplier = new_multiplier(threads, widest),
      .caches = caches,
      .x = floats(m->width),
      .normal = floats(m->width),
      .projected = floats(m->width),
      .queries = floats(m->width),
      .attended = floats(m->width),
      .gate = floats(m->hidden_width),
      .hidden = floats(m->hidden_width),
      .logits = floats(m->tokens),
      .scratch = allocate((int64_t)scratch_bytes, 1),
  };
}

static void attend(struct transformer *t, int64_t layer) {
  const struct model *m = t->model;
  const struct cache cache = t->caches[layer];
  const int64_t newest = t->position * m->key_width, pairs = m->head_width / 2;

  check(nn_rms_norm(t->normal, t->x, m->attention_norms + layer * m->width, m->width));
  multiply(&t->multiplier, t->projected, &m->query, layer, t->normal);
  check(nn_rope(t->queries, t->projected, t->position, m->heads, pairs));
  multiply(&t->multiplier, t->projected, &m->key, layer, t->normal);
  check(nn_rope(cache.keys + newest, t->projected, t->position, m->key_heads, pairs));
  multiply(&t->multiplier, cache.values + newest, &m->value, layer, t->normal);

  check(nn_attend(t->attended, t->queries, cache.keys, cache.values, m->key_heads,
                  m->heads / m->key_heads, m->head_width, t->position + 1, m->head_width,
                  t->scratch));
  multiply(&t->multiplier, t->projected, &m->output, layer, t->attended);
  check(nn_add(t->x, t->x, t->projected, m->width));
}

static void feed_forward(struct transformer *t, int64_t layer) {
  const struct model *m = t->model;
  check(nn_rms_norm(t->normal, t->x, m->feed_forward_norms + layer * m->width, m->width));
  multiply(&t->multiplier, t->gate, &m->gate, layer, t->normal);
  multiply(&t->multiplier, t->hidden, &m->up, layer, t->normal);
  check(nn_swiglu(t->hidden, t->gate, t->hidden, m->hidden_width));
  multiply(&t->multiplier, t->projected, &m->down, layer, t->hidden);
  check(nn_add(t->x, t->x, t->projected, m->width));
}

int64_t predict(struct transformer *t, int64_t token) {
  const struct model *m = t->model;
  check(nn_embed(t->x, m->embeddings, token, m->tokens, m->width));
  for (int64_t layer = 0; layer < m->layers; layer++) {
    attend(t, layer);
    feed_forward(t, layer);
  }
  t->position++;

  int64_t likeliest;
  check(nn_rms_norm(t->normal, t->x, m->final_norm, m->width));
  multiply(&t->multiplier, t->logits, &m->classifier, 0, t->normal);
  check(nn_argmax(&likeliest, t->logits, m->tokens));
  return likeliest;
}
