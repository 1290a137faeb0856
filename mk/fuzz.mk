# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# libFuzzer targets for the parsers. "make fuzz" is a short run that gives the same result each
# time. FUZZ_SECONDS=600 explores for that long with each target, and FUZZ_TARGETS picks some.

FUZZ_CC ?= clang
FUZZ_TARGETS ?= $(filter-out recording-use,$(basename $(notdir $(wildcard tests/fuzz/*.c))))
FUZZ_FLAGS := -O1 -gline-tables-only -fsanitize=address,undefined -fno-sanitize-recover=all
FUZZ_SOURCES := $(wildcard $(patsubst %,user/lib/%/*.c,base sys record types symbol file report compare html)) \
	user/lib/perf/syntax.c module/portable/record.c tests/fuzz/recording-use.c

.PHONY: fuzz
fuzz: ## Fuzz the parsers briefly, or each for FUZZ_SECONDS
	$(Q)$(MAKE) -s $(if $(findstring -j,$(MAKEFLAGS)),,-j"$$(nproc)") \
		$(FUZZ_TARGETS:%=build/fuzz/bin/%)
	$(Q)tests/fuzz/run '$(FUZZ_SECONDS)' $(FUZZ_TARGETS)

build/obj/fuzz/%.o: %.c
	$(call say,CC,$< (fuzz))
	@mkdir -p $(@D)
	$(Q)$(FUZZ_CC) -std=gnu11 $(PEBS_CPPFLAGS) $(TEST_INCLUDES) $(FUZZ_FLAGS) \
		-fsanitize=fuzzer-no-link -MMD -MP -c $< -o $@

build/fuzz/libfuzzed.a: $(FUZZ_SOURCES:%.c=build/obj/fuzz/%.o)
	$(archive)

build/fuzz/bin/%: build/obj/fuzz/tests/fuzz/%.o build/fuzz/libfuzzed.a
	$(call say,LD,$@)
	@mkdir -p $(@D)
	$(Q)$(FUZZ_CC) $(FUZZ_FLAGS) -fsanitize=fuzzer $^ -o $@ $(PEBS_LIBS)
