/* The macros of <viewfold/dims.h>, spelled in C++. Nothing else in this folder is public. */
#ifndef VIEWFOLD_DETAIL_SUBSCRIPTS_CXX_H
#define VIEWFOLD_DETAIL_SUBSCRIPTS_CXX_H

extern "C++" {
namespace vf_detail {

template <class T, std::enable_if_t<is_integer<T>, int> = 0> vf_scalar bound(T value) {
  return vf_scalar_int(integer(value));
}
inline vf_scalar bound(vf_scalar value) { return value; }

template <class T, std::enable_if_t<is_integer<T>, int> = 0> vf_subscript subscript(T value) {
  return vf_subscript_integer(integer(value));
}
inline vf_subscript subscript(vf_dim *dim) { return vf_subscript_dim(dim); }
inline vf_subscript subscript(vf_dims group) { return vf_subscript_group(group); }
inline vf_subscript subscript(vf_dim_list *dims) { return vf_subscript_list(dims); }
inline vf_subscript subscript(const vf_tensor *tensor) { return vf_subscript_tensor(tensor); }
inline vf_subscript subscript(vf_subscript same) { return same; }

template <class Site, class... T>
literal<vf_subscripts, vf_subscript, sizeof...(T), Site> subscripts(Site, T &&...items) {
  return {{subscript(static_cast<T &&>(items))...}};
}

} // namespace vf_detail
}

#define VF_DIMS(...) (::vf_detail::list<vf_dims, vf_dim *>([] {}, {__VA_ARGS__}))
#define VF_SLICE(start, end, step) \
  vf_subscript_slice(::vf_detail::bound(start), ::vf_detail::bound(end), step)
#define VF_AT(...) ::vf_detail::subscripts([] {}, __VA_ARGS__)

#endif
