# Rules that generate viewfold modules, for GNU make. They read:
#
#   VIEWFOLD            the command
#   VIEWFOLD_MODULES    the modules, each as NAME or FOLDER/NAME, where its three files are written
#   NAME_DESCRIPTIONS   a module's descriptions, relative to $(srcdir); by default FOLDER/NAME.lua
#   NAME_VIEWFOLDFLAGS  more flags for "viewfold generate"

VIEWFOLD ?= viewfold
srcdir ?= .

viewfold_outputs = $1.c $1.h $1_kernels.h
viewfold_missing = $(filter-out $(wildcard $(viewfold_outputs)),$(viewfold_outputs))
viewfold_inputs = $(addprefix $(srcdir)/,$(or $($(notdir $1)_DESCRIPTIONS),$1.lua))
viewfold_all_outputs = $(foreach module,$(VIEWFOLD_MODULES),$(call viewfold_outputs,$(module)))
viewfold_all_records = $(VIEWFOLD_MODULES:=.stamp) $(VIEWFOLD_MODULES:=.stamp.d) \
  $(VIEWFOLD_MODULES:=.stamp.command) \
  $(foreach module,$(VIEWFOLD_MODULES),$(dir $(module)).viewfold/$(notdir $(module))*.digest)

# No file's date shows that a description was added or dropped, or that a flag changed. So the
# command of the last run is kept beside the stamp, and compared.
viewfold_command = $(VIEWFOLD) generate $(viewfold_inputs) --name $(notdir $1) -o $(dir $1) \
  --stamp $1.stamp --make-depfile $1.stamp.d $($(notdir $1)_VIEWFOLDFLAGS)
viewfold_print_command = printf '%s\n' '$(subst ','\'',$(viewfold_command))'
viewfold_changed = $(shell $(viewfold_print_command) | cmp -s - $1.stamp.command || echo yes)

# An output that did not change keeps its date, so the stamp stands for the run. The outputs have an
# empty recipe: with none at all, make would not look at their dates again.
define viewfold_rules
$1.stamp: $$(call viewfold_inputs,$1) $(if $(viewfold_missing)$(viewfold_changed),viewfold-force)
	$$(AM_V_GEN)$$(call viewfold_command,$1)
	@$$(call viewfold_print_command,$1) >$$@.command
$(viewfold_outputs): $1.stamp ;
-include $1.stamp.d
endef
$(foreach module,$(VIEWFOLD_MODULES),$(eval $(call viewfold_rules,$(module))))

# Every object in a variable such as Automake's prog_OBJECTS waits for the headers. BUILT_SOURCES
# would not cover "make prog" in a fresh tree.
$(sort $(foreach list,$(filter %_OBJECTS,$(.VARIABLES)),$($(list)))): | $(viewfold_all_outputs)

.PHONY: viewfold-force viewfold-clean
clean-am: viewfold-clean
viewfold-clean:
	rm -f $(viewfold_all_outputs) $(viewfold_all_records)
