/* The public shape helpers, and axis lists as text. */
#include "support.h"

static vf_ints items_of(const vf_shape *shape) { return vf_ints_of(shape->items, shape->rank); }

static void axes_count_from_either_end(void **state) {
  (void)state;
  int64_t axis;
  assert_ok(vf_canonical_axis(&axis, -1, 0));
  assert_int_equal(axis, 0);
  assert_ok(vf_canonical_axis(&axis, -2, 3));
  assert_int_equal(axis, 1);
  assert_fails(VF_ERR_AXIS, "axis is 3, but must be in [-3, 2]", vf_canonical_axis(&axis, 3, 3));
  assert_fails(VF_ERR_AXIS, "-9223372036854775808", vf_canonical_axis(&axis, INT64_MIN, 3));
  assert_fails(VF_ERR_SHAPE, "the rank is 65", vf_canonical_axis(&axis, 0, 65));
  assert_int_equal(axis, 1);
  assert_ok(vf_canonical_position(&axis, -1, 3));
  assert_int_equal(axis, 3);
  assert_fails(VF_ERR_AXIS, "position is -5, but must be in [-4, 3]",
               vf_canonical_position(&axis, -5, 3));
}

static void a_list_keeps_its_order(void **state) {
  (void)state;
  vf_shape axes;
  assert_ok(vf_canonical_axes(&axes, VF_INTS(-1, 0, 63), 64, true));
  assert_ints(items_of(&axes), VF_INTS(63, 0, 63));
  assert_fails(VF_ERR_AXIS, "axis 63 more than once",
               vf_canonical_axes(&axes, VF_INTS(-1, 1, 63), 64, false));
  assert_ints(items_of(&axes), VF_INTS(63, 0, 63));
  assert_ok(vf_canonical_axes(&axes, VF_INTS(-1), 0, false));
  assert_int_equal(axes.rank, 0);
}

static void dimensions_are_dropped_kept_and_inserted(void **state) {
  (void)state;
  vf_shape shape;
  assert_ok(vf_keep_dims(&shape, VF_INTS(2, 3, 4), VF_INTS(-1, 0)));
  assert_ints(items_of(&shape), VF_INTS(1, 3, 1));
  assert_ok(vf_drop_dims(&shape, VF_INTS(2, 3, 4), VF_INTS(1)));
  assert_ints(items_of(&shape), VF_INTS(2, 4));
  assert_ok(vf_insert_dims(&shape, items_of(&shape), VF_INTS(-1, 1)));
  assert_ints(items_of(&shape), VF_INTS(2, 1, 4, 1));
  assert_ok(vf_transpose_permutation(&shape, 4, -1, 1));
  assert_ints(items_of(&shape), VF_INTS(0, 3, 2, 1));

  const int64_t full[VF_MAX_RANK] = {0};
  assert_fails(VF_ERR_SHAPE, "the rank is 65",
               vf_insert_dims(&shape, vf_ints_of(full, VF_MAX_RANK), VF_INTS(0)));
  assert_fails(VF_ERR_AXIS, "vf_drop_dims: axes is 1",
               vf_drop_dims(&shape, VF_INTS(2), VF_INTS(1)));
  assert_fails(VF_ERR_AXIS, "axis1 is 2", vf_transpose_permutation(&shape, 2, 0, 2));
}

static void shapes_broadcast_from_the_right(void **state) {
  (void)state;
  vf_shape shape;
  assert_ok(vf_broadcast_shapes(&shape, VF_INTS(3, 1), VF_INTS(2, 1, 0)));
  assert_ints(items_of(&shape), VF_INTS(2, 3, 0));
  assert_ok(vf_broadcast_shapes(&shape, VF_NO_INTS, items_of(&shape)));
  assert_ints(items_of(&shape), VF_INTS(2, 3, 0));
  assert_fails(VF_ERR_SHAPE, "shapes [2, 3] and [2] do not broadcast",
               vf_broadcast_shapes(&shape, VF_INTS(2, 3), VF_INTS(2)));
}

static void a_parsed_list_owns_its_names(void **state) {
  (void)state;
  char text[] = " 0,-1 ,\theight, höhe\r\n";
  vf_axes axes;
  assert_ok(vf_parse_axes(&axes, text));
  memset(text, 0, sizeof text);
  assert_int_equal(axes.count, 4);
  assert_true(axes.items[1].kind == VF_AXIS_POSITION && axes.items[1].position == -1);
  assert_int_equal(axes.items[2].kind, VF_AXIS_NAME);
  assert_string_equal(axes.items[2].name, "height");
  assert_string_equal(axes.items[3].name, "höhe");
  vf_axes_release(&axes);
  assert_ok(vf_parse_axes(&axes, " "));
  assert_int_equal(axes.count, 0);
  vf_axes_release(&axes);
}

static void bad_lists_name_the_item(void **state) {
  (void)state;
  vf_axes axes = VF_NO_AXES;
  char text[300] = "";
  assert_fails(VF_ERR_AXIS, "an item of the list is empty", vf_parse_axes(&axes, "0,,1"));
  assert_fails(VF_ERR_AXIS, "\"1.5\" is neither", vf_parse_axes(&axes, "0, 1.5"));
  assert_fails(VF_ERR_AXIS, "\"-\" is neither", vf_parse_axes(&axes, "-"));
  assert_fails(VF_ERR_AXIS, "64-bit integer", vf_parse_axes(&axes, "9223372036854775808"));
  assert_fails(VF_ERR_NAME, "\"a b\" is not a name", vf_parse_axes(&axes, "a b"));
  assert_fails(VF_ERR_AXIS, "more than 64 items", vf_parse_axes(&axes, memset(text, ',', 64)));
  assert_fails(VF_ERR_NAME, "the limit is 255", vf_parse_axes(&axes, memset(text, 'a', 256)));
  assert_null(axes.items);
}

static vf_status parse(void *text) {
  vf_axes axes = VF_NO_AXES;
  const vf_status status = vf_parse_axes(&axes, text);
  vf_axes_release(&axes);
  return status;
}

static void each_allocation_may_fail(void **state) {
  (void)state;
  assert_int_equal(fail_each_allocation(parse, "0, width"), 1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(axes_count_from_either_end),
      cmocka_unit_test(a_list_keeps_its_order),
      cmocka_unit_test(dimensions_are_dropped_kept_and_inserted),
      cmocka_unit_test(shapes_broadcast_from_the_right),
      cmocka_unit_test(a_parsed_list_owns_its_names),
      cmocka_unit_test(bad_lists_name_the_item),
      cmocka_unit_test(each_allocation_may_fail),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
