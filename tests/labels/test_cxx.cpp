// The macros for names and subscripts have a second spelling, for C++.
#include <cstring>
#include <viewfold/viewfold.h>

int main() {
  vf_dim *i = nullptr, *j = nullptr;
  vf_tensor *x = nullptr, *bound = nullptr, *ordered = nullptr;
  bool failed = vf_dim_new(&i, "i", 2) != VF_OK || vf_dim_new(&j, "j", VF_UNSIZED) != VF_OK;

  // These must outlive their statements.
  auto names = VF_NAMES("...", "W");
  auto group = VF_DIMS(i, j);
  auto at = VF_AT(-1, VF_INSERT, group, VF_SLICE(1U, VF_NONE, 2), VF_ELLIPSIS);

  failed = failed ||
           vf_zeros_named(&x, VF_INT8, VF_NAMED_SIZES({"N", 2}, {"C", 6}, {nullptr, 5})) != VF_OK ||
           vf_rename_(x, names) != VF_OK || vf_index(&bound, x, at) != VF_OK ||
           vf_order(&ordered, bound, VF_AT(j)) != VF_OK;
  char text[64] = "";
  vf_format(ordered, text, sizeof text);
  vf_release(ordered);
  vf_release(bound);
  vf_release(x);
  vf_dim_release(i);
  vf_dim_release(j);
  return static_cast<int>(failed || std::strstr(text, "int8(i=2)[3, 1, W=2]") != text);
}
