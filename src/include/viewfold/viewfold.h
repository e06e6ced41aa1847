/* viewfold: tensors, views and the stock ops, for C11 and C++17.
 *
 * Later releases keep what these headers and <viewfold/vector.h> declare. <viewfold/engine.h> and
 * the folder detail/ are for generated code and for the macros alone, and may change. */
#ifndef VIEWFOLD_VIEWFOLD_H
#define VIEWFOLD_VIEWFOLD_H

#include <viewfold/core.h>

#include <viewfold/gradients.h>
#include <viewfold/indexing.h>
#include <viewfold/ordering.h>
#include <viewfold/pointwise.h>
#include <viewfold/reductions.h>
#include <viewfold/scans.h>
#include <viewfold/views.h>

#endif
