# The modules of the examples, tests and benchmarks. "LOCAL_MODULES += FOLDER/NAME" generates
# FOLDER/NAME.lua into the same folder of the build tree. Make its users' objects wait for
# FOLDER/NAME.h. gen/local.mk explains the stamps. STANDALONE_MODULES is the same for those that
# stand alone, and PLAIN_MODULES for those of the target plain.

STANDALONE_MODULES =
PLAIN_MODULES =
LOCAL_MODULES = $(STANDALONE_MODULES) $(PLAIN_MODULES)

if HAVE_GENERATOR
LOCAL_STAMPS = $(LOCAL_MODULES:=.stamp)
STANDALONE_STAMPS = $(STANDALONE_MODULES:=.stamp)
PLAIN_STAMPS = $(PLAIN_MODULES:=.stamp)
local_outputs_of = $(filter-out $(PLAIN_MODULES:=_kernels.h),$(call outputs_of,$1))
LOCAL_OUTPUTS = $(foreach stem,$(LOCAL_MODULES),$(call local_outputs_of,$(stem)))
CLEANFILES += $(LOCAL_STAMPS) $(LOCAL_OUTPUTS)

$(LOCAL_STAMPS): %.stamp: %.lua $(GENERATOR_FILES) | bin/viewfold
	$(AM_V_GEN)bin/viewfold generate $< -o $(@D) --stamp $@ $(GENERATE_FLAGS)

$(STANDALONE_STAMPS): GENERATE_FLAGS += --target standalone
$(STANDALONE_STAMPS): $(STOCK_DESCRIPTIONS) $(JOINED_SOURCES)
$(PLAIN_STAMPS): GENERATE_FLAGS += --target plain
$(PLAIN_STAMPS): $(STOCK_DESCRIPTIONS)

$(LOCAL_MODULES:%=%.c): %.c: %.stamp ;
$(LOCAL_MODULES:%=%.h): %.h: %.stamp ;
$(LOCAL_MODULES:%=%_kernels.h): %_kernels.h: %.stamp ;

INCOMPLETE_LOCAL_STAMPS = \
  $(foreach stem,$(LOCAL_MODULES),$(if $(call missing_of,$(call local_outputs_of,$(stem))),$(stem).stamp))
$(INCOMPLETE_LOCAL_STAMPS): force-generate
endif
