/* Views, a reduction and a chain of closures on complex numbers that only a device can read. */
#include <stdio.h>
#include <stdlib.h>

#include "device.h"
#include "dsp.h"

enum { SAMPLES = 8 };

static void require(bool holds, const char *what) {
  if (holds) return;
  (void)fprintf(stderr, "failed: %s\n", what);
  exit(1);
}

#define MUST(call) require((call) == DSP_OK, #call)

/* Sample t is first + t - t i. */
static struct tensor ramp(float first) {
  const dsp_geometry g = {.rank = 1, .sizes = {SAMPLES}, .strides = {1}};
  complex_float samples[SAMPLES];
  struct tensor signal;
  for (int t = 0; t < SAMPLES; t++) samples[t] = (complex_float){first + (float)t, (float)-t};
  MUST(tensor_new(&signal, &g));
  device_upload(signal.storage->buffer, samples, SAMPLES);
  return signal;
}

/* Prints a tensor's whole storage, and checks the real parts. */
static void show(const char *title, const struct tensor *tensor, const float *wanted, int count) {
  complex_float values[SAMPLES];
  require(tensor->storage->length == count, title);
  device_download(values, tensor->storage->buffer, count);
  printf("%s:", title);
  for (int i = 0; i < count; i++) printf(" %g%+gi", values[i].re, values[i].im);
  printf("\n");
  for (int i = 0; i < count; i++) require(values[i].re == wanted[i], title);
}

static void sum_frames(void) {
  struct tensor signal = ramp(0), tail, frames, sums;
  MUST(dsp_slice(&tail, &signal, 0, 2, DSP_NONE, 1));
  MUST(dsp_frames(&frames, &tail, 4, 2));
  tensor_release(&signal); /* The views keep its storage. */
  tensor_release(&tail);
  require(dsp_sum(&sums, &frames, DSP_INTS(2), false) == DSP_ERR_AXIS, "there is no axis 2");
  MUST(dsp_sum(&sums, &frames, DSP_INTS(-1), false));
  show("sums of frames", &sums, (const float[]){14, 22}, 2);
  tensor_release(&frames);
  tensor_release(&sums);
}

/* A lazy library notes views as closures, and gives them a base when it has one. */
static void copy_through_a_chain(void) {
  const dsp_closure chain[] = {dsp_slice_closure(0, 1, DSP_NONE, 1), dsp_frames_closure(2, 3),
                               dsp_transpose_closure(0, 1)};
  char text[200];
  dsp_chain_print(text, sizeof text, chain, 3);
  printf("chain: %s\n", text);

  struct tensor source = ramp(100), target = ramp(0), view;
  dsp_geometry g;
  MUST(dsp_geometry_of(&g, &source));
  MUST(dsp_chain_replay(&g, &g, chain, 3));
  MUST(dsp_view_of(&view, &source, &g));
  MUST(tensor_write_back(&target, chain, 3, &view));
  show("written back", &target, (const float[]){0, 101, 102, 3, 104, 105, 6, 7}, SAMPLES);

  const dsp_closure overlapping = dsp_frames_closure(4, 2);
  require(tensor_write_back(&target, &overlapping, 1, &view) == DSP_ERR_OVERLAP, "frames overlap");
  tensor_release(&view);
  tensor_release(&source);
  tensor_release(&target);
}

int main(void) {
  sum_frames();
  copy_through_a_chain();
  require(device_buffers_in_use() == 0, "all storage is freed");
  return 0;
}
