/* The runtime without the stock ops. Programs include <viewfold/viewfold.h>. */
#ifndef VIEWFOLD_CORE_H
#define VIEWFOLD_CORE_H

#include <viewfold/backend.h>
#include <viewfold/base.h>
#include <viewfold/closure.h>
#include <viewfold/dims.h>
#include <viewfold/dlpack.h>
#include <viewfold/graph.h>
#include <viewfold/io.h>
#include <viewfold/names.h>
#include <viewfold/runtime.h>
#include <viewfold/shape.h>
#include <viewfold/table.h>
#include <viewfold/tensor.h>
#include <viewfold/values.h>

#endif
