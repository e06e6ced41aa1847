/* A stand-in for an accelerator. The host knows its buffers only by number, and cannot read them.
 */
#ifndef DEVICE_H
#define DEVICE_H

#include <stdint.h>

typedef struct complex_float {
  float re, im;
} complex_float;

/* Some elements of a buffer, as a launch takes them. */
typedef struct device_span {
  int buffer;
  int64_t offset;
  const int64_t *strides;
} device_span;

typedef enum device_action { DEVICE_COPY, DEVICE_ADD } device_action;

/* A buffer of zeros, or -1. */
int device_allocate(int64_t count);
void device_free(int buffer);
int device_buffers_in_use(void);

void device_upload(int buffer, const complex_float *from, int64_t count);
void device_download(complex_float *to, int buffer, int64_t count);

/* Copies or adds each element of `from` to the one of `to` at the same position. */
void device_launch(device_action action, device_span to, device_span from, int rank,
                   const int64_t *sizes);

#endif
