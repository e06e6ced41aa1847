/* The adapter of a tensor that is nothing but its geometry. A generated header includes it. */
#ifndef BARE_ADAPTER_H
#define BARE_ADAPTER_H

static inline int own_geometry_of(own_geometry *g, const own_geometry *tensor) {
  *g = *tensor;
  return OWN_OK;
}

static inline int own_view_of(own_geometry *view, const own_geometry *base, const own_geometry *g) {
  (void)base;
  *view = *g;
  return OWN_OK;
}

#endif
