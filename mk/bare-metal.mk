# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# The minimal driver with no operating system, and the proof that the portable core needs none.

CHIP ?= skylake
FREESTANDING := -std=gnu11 -O2 -ffreestanding -nostdinc -Iinclude $(WARNINGS)
BARE_METAL_FLAGS := $(FREESTANDING) -g -U__linux__ -fno-pie -fno-stack-protector -mno-red-zone \
	-mgeneral-regs-only -fcf-protection=none
BARE_METAL_COMMON := $(patsubst %,build/obj/bare-metal/bare-metal/%.o,minimal boot split3)
BARE_METAL_IMAGES := build/bare-metal/text.elf build/bare-metal/perf-data.elf

.PHONY: bare-metal bare-metal-images lint-portable
bare-metal: ## Boot the minimal driver on the PMU model, and print a histogram; CHIP picks the CPU
	$(Q)grep '# demo$$' mk/packages/test.txt | scripts/need-packages mk/packages/build.txt -
	$(Q)$(MAKE) -s -j"$$(nproc)" say= user build/machine/pmu-model.so bare-metal-images
	$(Q)bare-metal/run build/bare-metal/text.elf '$(CHIP)' >build/bare-metal/samples.txt
	$(Q)cd build/bare-metal && for counter in $$(cut -d: -f1 samples.txt | sort -u); do \
		printf '\nCounter %s: ' $$counter; grep "^$$counter:" samples.txt >counter.txt; \
		../bin/histogram counter.txt text.elf || exit; \
	done

bare-metal-images: $(BARE_METAL_IMAGES)

build/obj/bare-metal/%.o: %.c
	$(call say,CC,$< (bare metal))
	@mkdir -p $(@D)
	$(Q)$(CC) $(BARE_METAL_FLAGS) -MMD -MP -c $< -o $@

build/bare-metal/perf-data.elf: $(PORTABLE_SOURCES:%.c=build/obj/bare-metal/%.o)
build/bare-metal/%.elf: bare-metal/image.ld build/obj/bare-metal/bare-metal/%.o $(BARE_METAL_COMMON)
	$(call say,LD,$@)
	@mkdir -p $(@D)
	$(Q)$(CC) -nostdlib -static -no-pie -Wl,--no-warn-rwx-segments,--build-id=sha1 -T $^ -lgcc -o $@

lint: lint-portable
lint-portable:
	$(Q)$(call each,$(filter $(PORTABLE_SOURCES) bare-metal/%.c,$(FILES))) -I{} \
		clang --target=x86_64-unknown-none-elf $(FREESTANDING) -mgeneral-regs-only -Werror \
		-c -o /dev/null {}
