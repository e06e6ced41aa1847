// The cost of a call on float32[4, 8], with its result released. Built with WITH_TORCH, it times
// libtorch in the same process.
#include "harness.h"

#ifdef WITH_TORCH
#include <ATen/ATen.h>
#include <ATen/Parallel.h>
#include <c10/core/InferenceMode.h>
#define TORCH(call) [&] { (void)(call); }
#else
#define TORCH(call) nullptr
#endif

#include <type_traits>

#define OURS(function, ...)               \
  [&] {                                   \
    vf_tensor *result = nullptr;          \
    must(function(&result, __VA_ARGS__)); \
    vf_release(result);                   \
  }

namespace {

template <typename Call> double nanoseconds(Call call) {
  double seconds = 0;
  MEASURE(seconds, 1000, call());
  return seconds * 1e9;
}

class Table {
public:
  explicit Table(const char *title) { printf("\n%s, in nanoseconds\n", title); }

  template <typename Ours, typename Theirs> void row(const char *name, Ours ours, Theirs theirs) {
    // The two take turns, so that a busy spell of the machine slows both.
    double mine = INFINITY, other = INFINITY;
    for (int round = 0; round < 4; round++) {
      mine = fmin(mine, nanoseconds(ours));
      if constexpr (!std::is_null_pointer_v<Theirs>) other = fmin(other, nanoseconds(theirs));
    }
    printf("  %-24s %7.0f", name, mine);
    if constexpr (!std::is_null_pointer_v<Theirs>) {
      printf("   libtorch %7.0f  %5.1fx", other, other / mine);
      log_ratios += log(other / mine);
      compared++;
    }
    printf("\n");
  }

  void summarise() const {
    if (compared) printf("  geometric mean %.2fx\n", exp(log_ratios / compared));
  }

private:
  double log_ratios = 0;
  int compared = 0;
};

// The plain rows above pay one test of a pointer for these.
void time_labels(const vf_tensor *x) {
  vf_tensor *named = nullptr, *bound = nullptr;
  vf_dim *column = nullptr;
  must(vf_rename(&named, x, VF_NAMES("row", "column")));
  must(vf_dim_new(&column, "column", 8));
  must(vf_index(&bound, x, VF_AT(VF_ELLIPSIS, column)));
  Table labels("The same sum");
  labels.row("by position", OURS(vf_sum, x, VF_AXES(1), false, VF_AUTO), nullptr);
  labels.row("by name", OURS(vf_sum, named, VF_AXES("column"), false, VF_AUTO), nullptr);
  labels.row("by dim", OURS(vf_sum, bound, VF_AXES(column), false, VF_AUTO), nullptr);
  vf_release(bound);
  vf_release(named);
  vf_dim_release(column);
}

} // namespace

int main() {
  vf_tensor *x = noise(VF_FLOAT32, VF_INTS(4, 8));
#ifdef WITH_TORCH
  const c10::InferenceMode inference;
  at::set_num_threads(1);
  const at::Tensor t = at::from_blob(vf_data(x), {4, 8}).clone();
#endif

  Table views("Views of float32[4, 8]");
  views.row("transpose", OURS(vf_transpose, x, VF_AXIS(0), VF_AXIS(1)), TORCH(t.transpose(0, 1)));
  views.row("slice", OURS(vf_slice, x, VF_AXIS(1), VF_SCALAR(2), VF_SCALAR(6), 1),
            TORCH(t.slice(1, 2, 6, 1)));
  views.row("select", OURS(vf_select, x, VF_AXIS(0), 1), TORCH(t.select(0, 1)));
  views.row("permute", OURS(vf_permute, x, VF_AXES(1, 0)), TORCH(t.permute({1, 0})));
  views.row("view", OURS(vf_view, x, VF_INTS(8, 4)), TORCH(t.view({8, 4})));
  views.summarise();

  Table ops("Ops on float32[4, 8] along dim 1");
  ops.row("sum", OURS(vf_sum, x, VF_AXES(1), false, VF_AUTO), TORCH(t.sum(1)));
  ops.row("amax", OURS(vf_amax, x, VF_AXES(1), false), TORCH(t.amax(1)));
  ops.row("argmax", OURS(vf_argmax, x, VF_AXIS(1), false), TORCH(t.argmax(1)));
  ops.row("softmax", OURS(vf_softmax, x, VF_AXIS(1), VF_AUTO), TORCH(t.softmax(1)));
  ops.row("cumsum", OURS(vf_cumsum, x, VF_AXIS(1), VF_AUTO), TORCH(t.cumsum(1)));
  ops.summarise();

  time_labels(x);
  vf_release(x);
  return 0;
}
