/* A user's first program, which must build as C11 and as C++17 with the public header alone. */
#include <stdio.h>
#include <stdlib.h>
#include <viewfold/viewfold.h>

static void expect(bool holds, const char *what) {
  if (holds) return;
  (void)fprintf(stderr, "wrong: %s (%s)\n", what, vf_last_error());
  exit(EXIT_FAILURE);
}

#define EXPECT(condition) expect(condition, #condition)

static vf_tensor *through_a_file(const char *path) {
  const int16_t heights[5][3] = {{0, 0, 0}, {1, 9, 2}, {0, 0, 0}, {7, 3, 5}, {0, 0, 0}};
  vf_tensor *saved = NULL, *loaded = NULL;
  EXPECT(vf_from_array(&saved, VF_INT16, VF_INTS(5, 3), heights) == VF_OK);
  EXPECT(vf_save_npy(saved, path) == VF_OK);
  EXPECT(vf_load_npy(&loaded, path) == VF_OK);
  EXPECT(remove(path) == 0);
  vf_release(saved);
  return loaded;
}

int main(int argc, char **argv) {
  char path[4096];
  EXPECT(argc > 0 && snprintf(path, sizeof path, "%s.npy", argv[0]) < (int)sizeof path);
  vf_tensor *x = through_a_file(path), *rows, *mean, *values, *indices;

  /* The list must outlive this statement, in both languages. */
  const vf_axes both = VF_AXES(0, -1);
  EXPECT(vf_slice(&rows, x, VF_AXIS(0), VF_SCALAR(1), VF_NONE, 2) == VF_OK);
  EXPECT(vf_mean(&mean, rows, both, false, VF_FLOAT64) == VF_OK);
  EXPECT(vf_max(&values, &indices, rows, VF_AXIS(1), true) == VF_OK);
  EXPECT(vf_cumsum_out(values, values, VF_AXIS(0), VF_AUTO) == VF_OK);

  vf_scalar average;
  int16_t running[2];
  int64_t places[2];
  EXPECT(vf_item(&average, mean) == VF_OK && average.real == 4.5);
  EXPECT(vf_to_array(values, running, sizeof running) == VF_OK);
  EXPECT(running[0] == 9 && running[1] == 16);
  EXPECT(vf_to_array(indices, places, sizeof places) == VF_OK);
  EXPECT(places[0] == 1 && places[1] == 0);

  vf_release(x);
  vf_release(rows);
  vf_release(mean);
  vf_release(values);
  vf_release(indices);
  return EXIT_SUCCESS;
}
