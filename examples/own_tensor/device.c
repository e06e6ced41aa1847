#include "device.h"

#include <stdlib.h>
#include <string.h>

enum { BUFFERS = 16 };

static complex_float *memory[BUFFERS];

int device_allocate(int64_t count) {
  for (int buffer = 0; buffer < BUFFERS; buffer++) {
    if (memory[buffer]) continue;
    memory[buffer] = calloc(count > 0 ? (size_t)count : 1, sizeof(complex_float));
    return memory[buffer] ? buffer : -1;
  }
  return -1;
}

void device_free(int buffer) {
  free(memory[buffer]);
  memory[buffer] = NULL;
}

int device_buffers_in_use(void) {
  int count = 0;
  for (int buffer = 0; buffer < BUFFERS; buffer++) count += memory[buffer] != NULL;
  return count;
}

void device_upload(int buffer, const complex_float *from, int64_t count) {
  memcpy(memory[buffer], from, (size_t)count * sizeof *from);
}

void device_download(complex_float *to, int buffer, int64_t count) {
  memcpy(to, memory[buffer], (size_t)count * sizeof *to);
}

static device_span row_of(device_span span, int64_t row) {
  return (device_span){span.buffer, span.offset + row * span.strides[0], span.strides + 1};
}

void device_launch(device_action action, device_span to, device_span from, int rank,
                   const int64_t *sizes) {
  if (rank > 0) {
    for (int64_t row = 0; row < sizes[0]; row++)
      device_launch(action, row_of(to, row), row_of(from, row), rank - 1, sizes + 1);
    return;
  }
  complex_float *target = &memory[to.buffer][to.offset];
  const complex_float value = memory[from.buffer][from.offset];
  *target =
      action == DEVICE_COPY ? value : (complex_float){target->re + value.re, target->im + value.im};
}
