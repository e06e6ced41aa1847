# The generator, and its output for the stock ops.

STOCK_MODULES = reductions scans ordering indexing pointwise views gradients

# Whatever is listed here is distributed and installed, and regenerates the stock modules.
GENERATOR_FILES = \
  gen/main.lua \
  gen/viewfold/check/arithmetic.lua \
  gen/viewfold/check/axes.lua \
  gen/viewfold/check/backward.lua \
  gen/viewfold/check/brackets.lua \
  gen/viewfold/check/description.lua \
  gen/viewfold/check/init.lua \
  gen/viewfold/check/params.lua \
  gen/viewfold/check/schema.lua \
  gen/viewfold/check/signature.lua \
  gen/viewfold/check/standalone.lua \
  gen/viewfold/check/stock.lua \
  gen/viewfold/check/strides.lua \
  gen/viewfold/check/view_formula.lua \
  gen/viewfold/commands/authorship.lua \
  gen/viewfold/commands/check.lua \
  gen/viewfold/commands/depfile.lua \
  gen/viewfold/commands/describe.lua \
  gen/viewfold/commands/explain.lua \
  gen/viewfold/commands/generate.lua \
  gen/viewfold/commands/import.lua \
  gen/viewfold/commands/init.lua \
  gen/viewfold/commands/new.lua \
  gen/viewfold/commands/project.lua \
  gen/viewfold/commands/scaffold.lua \
  gen/viewfold/commands/skeletons.lua \
  gen/viewfold/formula/axes.lua \
  gen/viewfold/formula/build.lua \
  gen/viewfold/formula/constants.lua \
  gen/viewfold/formula/early_sums.lua \
  gen/viewfold/formula/folds.lua \
  gen/viewfold/formula/gradient.lua \
  gen/viewfold/formula/graph.lua \
  gen/viewfold/formula/indexing.lua \
  gen/viewfold/formula/init.lua \
  gen/viewfold/formula/integers.lua \
  gen/viewfold/formula/linear.lua \
  gen/viewfold/formula/operations.lua \
  gen/viewfold/formula/parse.lua \
  gen/viewfold/formula/portable.lua \
  gen/viewfold/formula/read.lua \
  gen/viewfold/formula/reductions.lua \
  gen/viewfold/formula/results.lua \
  gen/viewfold/formula/rounding.lua \
  gen/viewfold/formula/schedule.lua \
  gen/viewfold/formula/subscripts.lua \
  gen/viewfold/formula/unsigned.lua \
  gen/viewfold/formula/window_gradients.lua \
  gen/viewfold/formula/windows.lua \
  gen/viewfold/grids/files.lua \
  gen/viewfold/grids/init.lua \
  gen/viewfold/grids/launches.lua \
  gen/viewfold/grids/library.lua \
  gen/viewfold/grids/parts.lua \
  gen/viewfold/grids/passes.lua \
  gen/viewfold/grids/pointers.lua \
  gen/viewfold/grids/stages.lua \
  gen/viewfold/grids/write/init.lua \
  gen/viewfold/grids/write/places.lua \
  gen/viewfold/grids/write/reducer.lua \
  gen/viewfold/grids/write/rows.lua \
  gen/viewfold/grids/write/spread.lua \
  gen/viewfold/import/adopt.lua \
  gen/viewfold/import/entries.lua \
  gen/viewfold/import/gather.lua \
  gen/viewfold/import/match.lua \
  gen/viewfold/import/parse.lua \
  gen/viewfold/import/spell.lua \
  gen/viewfold/import/translate.lua \
  gen/viewfold/load/declare.lua \
  gen/viewfold/load/init.lua \
  gen/viewfold/load/limits.lua \
  gen/viewfold/load/sandbox.lua \
  gen/viewfold/load/stock.lua \
  gen/viewfold/load/trial.lua \
  gen/viewfold/loops/aliases.lua \
  gen/viewfold/loops/expressions.lua \
  gen/viewfold/loops/formula.lua \
  gen/viewfold/loops/header.lua \
  gen/viewfold/loops/init.lua \
  gen/viewfold/loops/ir.lua \
  gen/viewfold/loops/outline.lua \
  gen/viewfold/loops/prune.lua \
  gen/viewfold/loops/scans.lua \
  gen/viewfold/loops/teams.lua \
  gen/viewfold/loops/vectors.lua \
  gen/viewfold/loops/visit.lua \
  gen/viewfold/model/axes.lua \
  gen/viewfold/model/devices.lua \
  gen/viewfold/model/graphs.lua \
  gen/viewfold/model/init.lua \
  gen/viewfold/model/kernels.lua \
  gen/viewfold/model/shapes.lua \
  gen/viewfold/model/standalone.lua \
  gen/viewfold/model/stubs.lua \
  gen/viewfold/model/symbols.lua \
  gen/viewfold/nests/cycles.lua \
  gen/viewfold/nests/dots.lua \
  gen/viewfold/nests/fuse.lua \
  gen/viewfold/nests/init.lua \
  gen/viewfold/nests/keep.lua \
  gen/viewfold/nests/outline.lua \
  gen/viewfold/nests/slides.lua \
  gen/viewfold/nests/storage.lua \
  gen/viewfold/nests/tasks.lua \
  gen/viewfold/nests/vectorize.lua \
  gen/viewfold/nests/write/access.lua \
  gen/viewfold/nests/write/dots.lua \
  gen/viewfold/nests/write/folds.lua \
  gen/viewfold/nests/write/init.lua \
  gen/viewfold/nests/write/kernel.lua \
  gen/viewfold/nests/write/maps.lua \
  gen/viewfold/nests/write/panels.lua \
  gen/viewfold/nests/write/ports.lua \
  gen/viewfold/nests/write/sites.lua \
  gen/viewfold/nests/write/states.lua \
  gen/viewfold/nests/write/strips.lua \
  gen/viewfold/nests/write/sums.lua \
  gen/viewfold/nests/write/terms.lua \
  gen/viewfold/nests/write/tiles.lua \
  gen/viewfold/nests/write/values.lua \
  gen/viewfold/nests/write/windows.lua \
  gen/viewfold/plain/brackets.lua \
  gen/viewfold/plain/checks.lua \
  gen/viewfold/plain/init.lua \
  gen/viewfold/plain/instances.lua \
  gen/viewfold/plain/kernels.lua \
  gen/viewfold/plain/overlap.lua \
  gen/viewfold/plain/parking.lua \
  gen/viewfold/plain/pointers.lua \
  gen/viewfold/plain/wrappers.lua \
  gen/viewfold/render/amalgamate.lua \
  gen/viewfold/render/escapes.lua \
  gen/viewfold/render/init.lua \
  gen/viewfold/render/layout.lua \
  gen/viewfold/render/m4.lua \
  gen/viewfold/render/private_names.lua \
  gen/viewfold/support/columns.lua \
  gen/viewfold/support/components.lua \
  gen/viewfold/support/diagnostics.lua \
  gen/viewfold/support/files.lua \
  gen/viewfold/support/identifiers.lua \
  gen/viewfold/support/shell.lua \
  gen/viewfold/support/system_headers.lua \
  gen/viewfold/support/tables.lua \
  gen/viewfold/support/types.lua \
  gen/viewfold/version.lua \
  templates/begin.m4 \
  templates/c/NAME.c.m4 \
  templates/c/NAME.h.m4 \
  templates/c/NAME_kernels.h.m4 \
  templates/c/adapters.m4 \
  templates/c/axes.m4 \
  templates/c/closure.m4 \
  templates/c/defaults.m4 \
  templates/c/device.m4 \
  templates/c/expressions.m4 \
  templates/c/graph.m4 \
  templates/c/kernels.m4 \
  templates/c/native.m4 \
  templates/c/plan.m4 \
  templates/c/sections.m4 \
  templates/c/statements.m4 \
  templates/c/table.m4 \
  templates/c/wrappers.m4 \
  templates/commands/scaffold/header.m4 \
  templates/commands/scaffold/skeletons.m4 \
  templates/commands/scaffold/source.m4 \
  templates/cuda/NAME.cu.m4 \
  templates/cuda/NAME_cuda.h.m4 \
  templates/cuda/dialect.m4 \
  templates/devices/helpers.m4 \
  templates/devices/launches.m4 \
  templates/devices/spelling.m4 \
  templates/docs/NAME.md.m4 \
  templates/docs/entry.m4 \
  templates/end.m4 \
  templates/library.m4 \
  templates/opencl/NAME.cl.m4 \
  templates/opencl/NAME_opencl.c.m4 \
  templates/opencl/NAME_opencl.h.m4 \
  templates/opencl/dialect.m4 \
  templates/plain/NAME.c.m4 \
  templates/plain/NAME.h.m4 \
  templates/plain/basics.m4 \
  templates/plain/helpers1_scalars.m4 \
  templates/plain/helpers2_vectors.m4 \
  templates/plain/helpers3_functions.m4 \
  templates/plain/helpers4_memory.m4 \
  templates/plain/helpers5_sums.m4 \
  templates/plain/helpers6_geometry.m4 \
  templates/plain/helpers7_stock_views.m4 \
  templates/plain/helpers8_stock_shapes.m4 \
  templates/plain/helpers9_closures.m4 \
  templates/plain/kernels.m4 \
  templates/plain/views.m4 \
  templates/plain/wrappers.m4 \
  templates/pyi/NAME.pyi.m4 \
  templates/pyi/NAME_numpy.pyi.m4 \
  templates/pyi/NAME_torch.pyi.m4 \
  templates/pyi/stubs.m4 \
  templates/signatures.m4 \
  templates/standalone/NAME.c.m4 \
  templates/standalone/NAME.h.m4 \
  templates/standalone/NAME_kernels.h.m4 \
  templates/standalone/signatures.m4 \
  templates/standalone/wrappers.m4 \
  templates/tests/NAME_test.c.m4

STOCK_DESCRIPTIONS = $(STOCK_MODULES:%=gen/ops/%.lua)

pkginclude_HEADERS += \
  generated/viewfold/reductions.h \
  generated/viewfold/scans.h \
  generated/viewfold/ordering.h \
  generated/viewfold/indexing.h \
  generated/viewfold/pointwise.h \
  generated/viewfold/views.h \
  generated/viewfold/gradients.h

libviewfold_la_SOURCES += \
  generated/viewfold/reductions.c generated/viewfold/reductions_kernels.h \
  generated/viewfold/scans.c generated/viewfold/scans_kernels.h \
  generated/viewfold/ordering.c generated/viewfold/ordering_kernels.h \
  generated/viewfold/indexing.c generated/viewfold/indexing_kernels.h \
  generated/viewfold/pointwise.c generated/viewfold/pointwise_kernels.h \
  generated/viewfold/views.c generated/viewfold/views_kernels.h \
  generated/viewfold/gradients.c generated/viewfold/gradients_kernels.h

# Each op's kernels are compiled apart. The generator decides which files there are, so they are not
# among the sources that Automake knows.
STOCK_KERNEL_FILES = $(wildcard $(srcdir)/generated/viewfold/kernels/*.[ch])
STOCK_KERNELS = $(patsubst $(srcdir)/%.c,%.lo,$(filter %.c,$(STOCK_KERNEL_FILES)))
libviewfold_la_LIBADD = $(STOCK_KERNELS)
libviewfold_la_DEPENDENCIES = $(STOCK_KERNELS)
EXTRA_DIST += generated/viewfold/kernels
CLEANFILES += generated/viewfold/kernels/*.lo generated/viewfold/kernels/*.o \
  generated/viewfold/kernels/*.d generated/viewfold/kernels/.libs/*.o

KERNEL_FLAGS = \
  $(libviewfold_la_CPPFLAGS) $(CPPFLAGS) $(libviewfold_la_CFLAGS) $(KERNEL_CFLAGS) $(CFLAGS)

if am__fastdepCC
KERNEL_DEPFLAGS = -MT $@ -MD -MP -MF $(basename $@).d
endif

# Reading <immintrin.h> would be a sixth of the kernels' time, so it is precompiled. gcc takes this
# file for a kernel's <viewfold/engine.h>, which no header may then include again. It passes over a
# file that is empty or had other flags, and other compilers never look for one.
PRECOMPILED = gen/precompiled/viewfold/engine.h.gch
CLEANFILES += gen/precompiled/viewfold/*
$(STOCK_KERNELS): $(PRECOMPILED)
$(PRECOMPILED): src/include/viewfold/detail/instance.h
	$(AM_V_CC)$(MKDIR_P) $(@D) && $(CC) $(KERNEL_FLAGS) $(KERNEL_DEPFLAGS) -fPIC -w \
	  -include viewfold/engine.h -x c-header -o $@ $< || : >$@

-include $(STOCK_KERNELS:.lo=.d) $(PRECOMPILED:.gch=.d)

$(STOCK_KERNELS): %.lo: $(srcdir)/%.c
	$(AM_V_CC)$(MKDIR_P) $(@D) && $(LIBTOOL) $(AM_V_lt) --tag=CC $(LIBTOOLFLAGS) --mode=compile $(CC) \
	  -Igen/precompiled $(KERNEL_FLAGS) $(KERNEL_DEPFLAGS) -c -o $@ $<

if HAVE_GENERATOR
STOCK_STAMPS = $(STOCK_MODULES:%=gen/%.stamp)
BUILT_SOURCES += $(STOCK_STAMPS)
CLEANFILES += $(STOCK_STAMPS)
GENERATE_STOCK = bin/viewfold generate -o $(srcdir)/generated/viewfold -I $(srcdir)/src/ops
GENERATE_REFERENCE = bin/viewfold generate -o $(srcdir)/docs/reference --target docs

$(STOCK_STAMPS): gen/%.stamp: gen/ops/%.lua $(GENERATOR_FILES) | bin/viewfold
	$(AM_V_GEN)$(GENERATE_REFERENCE) $(srcdir)/gen/ops/$*.lua
	$(AM_V_at)$(GENERATE_STOCK) $(srcdir)/gen/ops/$*.lua --stamp $@

# The headers of folds are copied into the text for devices.
$(STOCK_STAMPS): $(wildcard $(srcdir)/src/ops/folds/*.h)

# A backward op takes its signature from another module, whose reference links to it.
gen/gradients.stamp: $(STOCK_DESCRIPTIONS)
$(STOCK_STAMPS): gen/ops/gradients.lua

# An output that did not change keeps its date, so the stamp stands for the run. These rules need a
# recipe, or make would not look at the outputs again.
$(STOCK_MODULES:%=$(srcdir)/generated/viewfold/%.c): $(srcdir)/generated/viewfold/%.c: gen/%.stamp ;
$(STOCK_MODULES:%=$(srcdir)/generated/viewfold/%.h): $(srcdir)/generated/viewfold/%.h: gen/%.stamp ;
$(STOCK_MODULES:%=$(srcdir)/generated/viewfold/%_kernels.h): $(srcdir)/generated/viewfold/%_kernels.h: gen/%.stamp ;
$(STOCK_KERNEL_FILES): $(STOCK_STAMPS) ;

# A module that has lost an output is generated again, whatever its stamp says.
outputs_of = $1.c $1.h $1_kernels.h
missing_of = $(filter-out $(wildcard $1),$1)
stock_missing = \
  $(call missing_of,$(call outputs_of,$(srcdir)/generated/viewfold/$1) $(srcdir)/docs/reference/$1.md)
INCOMPLETE_STAMPS = $(foreach name,$(STOCK_MODULES),$(if $(call stock_missing,$(name)),gen/$(name).stamp))
$(INCOMPLETE_STAMPS): force-generate
force-generate:
PHONY_TARGETS += force-generate

PHONY_TARGETS += regenerate check-generated
regenerate check-generated: bin/viewfold
	$(AM_V_at)test $@ != regenerate || rm -f $(STOCK_KERNEL_FILES)
	$(AM_V_GEN)for module in $(STOCK_MODULES); do \
	  set -- $(srcdir)/gen/ops/$$module.lua $$(test $@ = regenerate || echo --check); \
	  $(GENERATE_STOCK) "$$@" && $(GENERATE_REFERENCE) "$$@" || exit; \
	done
	$(AM_V_at)$(GENERATE_STUBS) $$(test $@ = regenerate || echo --check)
endif
