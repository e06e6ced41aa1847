/* The macros of <viewfold/values.h>, spelled in C++. Nothing else in this folder is public. */
#ifndef VIEWFOLD_DETAIL_LITERALS_CXX_H
#define VIEWFOLD_DETAIL_LITERALS_CXX_H

extern "C++" {

#include <type_traits>

namespace vf_detail {

template <class T>
constexpr bool is_integer =
    std::is_integral_v<T> && !std::is_same_v<T, bool> && !std::is_same_v<T, char>;

/* Saturates, so that SIZE_MAX is out of range and not -1. */
template <class T, std::enable_if_t<is_integer<T>, int> = 0> int64_t integer(T value) {
  return value > 0 && static_cast<uint64_t>(value) > INT64_MAX ? INT64_MAX
                                                               : static_cast<int64_t>(value);
}

template <class T, std::enable_if_t<is_integer<T>, int> = 0> vf_axis axis(T position) {
  return vf_axis_at(integer(position));
}
inline vf_axis axis(const char *name) { return vf_axis_named(name); }
inline vf_axis axis(const vf_dim *dim) { return vf_axis_bound(dim); }

template <class T> vf_scalar scalar(T value) {
  static_assert(std::is_arithmetic_v<T>, "VF_SCALAR takes a number");
  if constexpr (std::is_same_v<T, bool>)
    return vf_scalar_bool(value);
  else if constexpr (std::is_floating_point_v<T>)
    return vf_scalar_float(value);
  else if constexpr (std::is_unsigned_v<T>)
    return vf_scalar_uint(value);
  else
    return vf_scalar_int(value);
}

/* C++ has no compound literals, so a literal list is an object that owns its items. `Site` is the
 * type of a lambda that the macro writes, and so differs for each place in the source. */
template <class List, class Item, size_t Count, class Site> struct literal {
  Item items[Count];

  operator List() const & { return {items, Count}; }

  /* A temporary dies with its statement, but `vf_ints a = VF_INTS(1, 2);` has to outlive it.
   * Its items move to storage that belongs to this thread and this place in the source. A
   * recursive call that comes to the same place overwrites them, which it does not in C. */
  operator List() const && {
    static thread_local literal kept;
    kept = *this;
    return kept;
  }
};

template <class Site, class... T>
literal<vf_axes, vf_axis, sizeof...(T), Site> axes(Site, T... items) {
  return {{axis(items)...}};
}

/* The unary plus promotes a bool, a char or an unscoped enum to an integer. */
template <class Site, class... T>
literal<vf_ints, int64_t, sizeof...(T), Site> ints(Site, T... items) {
  return {{integer(+items)...}};
}

template <class Site, class... T>
literal<vf_floats, double, sizeof...(T), Site> floats(Site, T... items) {
  return {{static_cast<double>(items)...}};
}

template <class List, class Item, class Site, size_t Count>
literal<List, Item, Count, Site> list(Site, const Item (&items)[Count]) {
  literal<List, Item, Count, Site> made{};
  for (size_t i = 0; i < Count; i++) made.items[i] = items[i];
  return made;
}

} // namespace vf_detail
}

#define VF_AXIS(a) ::vf_detail::axis(a)
#define VF_SCALAR(x) ::vf_detail::scalar(x)
#define VF_AXES(...) ::vf_detail::axes([] {}, __VA_ARGS__)
#define VF_FLOATS(...) ::vf_detail::floats([] {}, __VA_ARGS__)
#define VF_INTS(...) ::vf_detail::ints([] {}, __VA_ARGS__)

#endif
