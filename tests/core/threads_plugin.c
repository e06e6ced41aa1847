#include <viewfold/viewfold.h>

/* Sums enough ones to give each of 256 threads a share. They take no memory. */
VF_API bool sums_ones(int threads);
bool sums_ones(int threads) {
  const int64_t rows = 1024, columns = 16384;
  vf_tensor *one = NULL, *ones = NULL, *sums = NULL;
  bool right = vf_set_threads(threads) == VF_OK && vf_threads() == threads &&
               vf_from_array(&one, VF_FLOAT32, VF_INTS(1), &(float){1}) == VF_OK &&
               vf_expand(&ones, one, VF_INTS(rows, columns)) == VF_OK &&
               vf_sum(&sums, ones, VF_AXES(1), false, VF_AUTO) == VF_OK;
  for (int64_t i = 0; right && i < rows; i++) right = ((float *)vf_data(sums))[i] == (float)columns;
  vf_release(sums);
  vf_release(ones);
  vf_release(one);
  return right;
}
