/* The macros of <viewfold/values.h>, spelled in C. Nothing else in this folder is public. */
#ifndef VIEWFOLD_DETAIL_LITERALS_C_H
#define VIEWFOLD_DETAIL_LITERALS_C_H

/* Saturates, so that SIZE_MAX is out of range and not the last axis. */
static inline vf_axis vf_detail_axis_unsigned(uint64_t position) {
  return vf_axis_at(position > INT64_MAX ? INT64_MAX : (int64_t)position);
}

/* clang-format off */
#define VF_AXIS(a)                                                                    \
  _Generic((a),                                                                       \
      signed char: vf_axis_at, short: vf_axis_at, int: vf_axis_at, long: vf_axis_at,  \
      long long: vf_axis_at, unsigned char: vf_axis_at, unsigned short: vf_axis_at,   \
      unsigned: vf_axis_at, unsigned long: vf_detail_axis_unsigned,                   \
      unsigned long long: vf_detail_axis_unsigned,                                    \
      char *: vf_axis_named, const char *: vf_axis_named,                             \
      vf_dim *: vf_axis_bound, const vf_dim *: vf_axis_bound)(a)

#define VF_SCALAR(x)                                                                  \
  _Generic((x),                                                                       \
      bool: vf_scalar_bool, signed char: vf_scalar_int, short: vf_scalar_int,         \
      int: vf_scalar_int, long: vf_scalar_int, long long: vf_scalar_int,              \
      unsigned char: vf_scalar_int, unsigned short: vf_scalar_int,                    \
      unsigned: vf_scalar_int, unsigned long: vf_scalar_uint,                         \
      unsigned long long: vf_scalar_uint,                                             \
      float: vf_scalar_float, double: vf_scalar_float)(x)
/* clang-format on */

#define VF_INTS(...)                         \
  vf_ints_of((const int64_t[]){__VA_ARGS__}, \
             (int64_t)(sizeof((const int64_t[]){__VA_ARGS__}) / sizeof(int64_t)))

#define VF_FLOATS(...)                        \
  vf_floats_of((const double[]){__VA_ARGS__}, \
               (int64_t)(sizeof((const double[]){__VA_ARGS__}) / sizeof(double)))

/* The length is spelled out because tcc miscounts an array of structs. */
#define VF_AXES(...)                                                                             \
  vf_axes_of((const vf_axis[VF_DETAIL_COUNT(__VA_ARGS__)]){VF_DETAIL_MAP(VF_AXIS, __VA_ARGS__)}, \
             VF_DETAIL_COUNT(__VA_ARGS__))

/* make(items, count), for the lists of names, dims and named sizes in other headers. */
#define VF_DETAIL_LIST(make, type, ...) \
  make((type[]){__VA_ARGS__}, (int64_t)(sizeof((type[]){__VA_ARGS__}) / sizeof(type)))

/* The number of its arguments, from 1 to 16. */
#define VF_DETAIL_COUNT(...) \
  VF_DETAIL_17TH(__VA_ARGS__, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define VF_DETAIL_17TH(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, count, ...) count

/* VF_DETAIL_MAP(f, a, b) is f(a), f(b). */
#define VF_DETAIL_MAP(f, ...) VF_DETAIL_MAP_N(VF_DETAIL_COUNT(__VA_ARGS__))(f, __VA_ARGS__)
#define VF_DETAIL_MAP_N(count) VF_DETAIL_MAP_NAME(count)
#define VF_DETAIL_MAP_NAME(count) VF_DETAIL_MAP_##count
#define VF_DETAIL_MAP_1(f, a) f(a)
#define VF_DETAIL_MAP_2(f, a, ...) f(a), VF_DETAIL_MAP_1(f, __VA_ARGS__)
#define VF_DETAIL_MAP_3(f, a, ...) f(a), VF_DETAIL_MAP_2(f, __VA_ARGS__)
#define VF_DETAIL_MAP_4(f, a, ...) f(a), VF_DETAIL_MAP_3(f, __VA_ARGS__)
#define VF_DETAIL_MAP_5(f, a, ...) f(a), VF_DETAIL_MAP_4(f, __VA_ARGS__)
#define VF_DETAIL_MAP_6(f, a, ...) f(a), VF_DETAIL_MAP_5(f, __VA_ARGS__)
#define VF_DETAIL_MAP_7(f, a, ...) f(a), VF_DETAIL_MAP_6(f, __VA_ARGS__)
#define VF_DETAIL_MAP_8(f, a, ...) f(a), VF_DETAIL_MAP_7(f, __VA_ARGS__)
#define VF_DETAIL_MAP_9(f, a, ...) f(a), VF_DETAIL_MAP_8(f, __VA_ARGS__)
#define VF_DETAIL_MAP_10(f, a, ...) f(a), VF_DETAIL_MAP_9(f, __VA_ARGS__)
#define VF_DETAIL_MAP_11(f, a, ...) f(a), VF_DETAIL_MAP_10(f, __VA_ARGS__)
#define VF_DETAIL_MAP_12(f, a, ...) f(a), VF_DETAIL_MAP_11(f, __VA_ARGS__)
#define VF_DETAIL_MAP_13(f, a, ...) f(a), VF_DETAIL_MAP_12(f, __VA_ARGS__)
#define VF_DETAIL_MAP_14(f, a, ...) f(a), VF_DETAIL_MAP_13(f, __VA_ARGS__)
#define VF_DETAIL_MAP_15(f, a, ...) f(a), VF_DETAIL_MAP_14(f, __VA_ARGS__)
#define VF_DETAIL_MAP_16(f, a, ...) f(a), VF_DETAIL_MAP_15(f, __VA_ARGS__)

#endif
