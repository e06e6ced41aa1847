/* The routines for one instruction set and size of key. Each part builds on those before it. */
#include "ordering/key_vectors.h"
#include "ordering/network.h"
#include "ordering/ranges.h"
#include "ordering/selection.h"
#include "ordering/short_sort.h"
#include "ordering/sorting.h"

static const vf_key_routines OWN(routines) = {
    .select = OWN(select),
    .count_nans = OWN(count_nans),
    .rank_of = OWN(rank_of),
    .smallest = OWN(smallest),
    .sort = OWN(sort),
};
