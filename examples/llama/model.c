#include "model.h"

#include <stdbool.h>

#include "file.h"
#include "support.h"

static int64_t positive(const struct file *file, const char *name, int64_t size) {
  if (size < 1) fail("%s: the %s cannot be %lld", file->path, name, (long long)size);
  return size;
}

/* Returns whether the classifier has weights of its own, which a negative vocabulary stands for. */
static bool read_sizes(struct model *m, struct file *file) {
  m->width = positive(file, "width", take_int32(file));
  m->hidden_width = positive(file, "hidden width", take_int32(file));
  m->layers = positive(file, "number of layers", take_int32(file));
  m->heads = positive(file, "number of heads", take_int32(file));
  m->key_heads = positive(file, "number of key heads", take_int32(file));
  const int64_t vocabulary = take_int32(file);
  m->tokens = vocabulary < 0 ? -vocabulary : vocabulary;
  m->context = positive(file, "length of the context", take_int32(file));
  m->head_width = m->width / m->heads;
  m->key_width = m->key_heads * m->head_width;

  if (m->tokens <= START_TOKEN) fail("%s: the vocabulary lacks the start token", file->path);
  if (m->width % (2 * m->heads) != 0)
    fail("%s: the width does not split into heads of an even width", file->path);
  if (m->heads % m->key_heads != 0)
    fail("%s: the heads cannot share the key heads equally", file->path);
  return vocabulary < 0;
}

static const float *take_rows(struct file *file, int64_t rows, int64_t columns) {
  return take(file, rows, (uint64_t)columns * sizeof(float));
}

static struct matrices take_matrices(struct file *file, int64_t layers, int64_t rows,
                                     int64_t columns) {
  const float *floats = take_rows(file, layers * rows, columns);
  return (struct matrices){.layers = layers, .rows = rows, .columns = columns, .floats = floats};
}

static void read_weights(struct model *m, struct file *file, bool has_classifier) {
  const struct matrices embeddings = take_matrices(file, 1, m->tokens, m->width);
  m->embeddings = embeddings.floats;
  m->attention_norms = take_rows(file, m->layers, m->width);
  m->query = take_matrices(file, m->layers, m->width, m->width);
  m->key = take_matrices(file, m->layers, m->key_width, m->width);
  m->value = take_matrices(file, m->layers, m->key_width, m->width);
  m->output = take_matrices(file, m->layers, m->width, m->width);
  m->feed_forward_norms = take_rows(file, m->layers, m->width);
  m->gate = take_matrices(file, m->layers, m->hidden_width, m->width);
  m->down = take_matrices(file, m->layers, m->width, m->hidden_width);
  m->up = take_matrices(file, m->layers, m->hidden_width, m->width);
  m->final_norm = take_rows(file, 1, m->width);
  take_rows(file, m->context, m->head_width); /* sines and cosines, which nn_rope computes */
  m->classifier = has_classifier ? take_matrices(file, 1, m->tokens, m->width) : embeddings;
}

struct model read_model(const char *path, enum format format) {
  struct model m;
  struct file file = open_file(path);
  const bool has_classifier = read_sizes(&m, &file);
  read_weights(&m, &file, has_classifier);
  expect_end(&file);

  struct matrices *all[] = {&m.query, &m.key, &m.value,      &m.output, &m.gate,
                            &m.down,  &m.up,  &m.classifier, NULL};
  for (struct matrices **each = all; *each; each++) quantize(*each, format);
  return m;
}
