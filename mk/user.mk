# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# libpebs and the tools.

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wundef
PEBS_CPPFLAGS := -D_GNU_SOURCE -DPEBS_VERSION='"$(VERSION)"' -Iinclude
PEBS_LIBS := -ldw -lelf -liberty -lzstd -lz -llzma -ldl -lm -pthread
LIB_SOURCES := $(wildcard user/lib/*/*.c)

# $(call defines,HEADER,MACRO) is 1 if the system has such a header.
defines = $(shell $(CC) $(CPPFLAGS) -E -dM -include $(1) -xc /dev/null 2>/dev/null | \
	grep -qw 'define $(2)' && echo 1)

# The code is written for Debian 12's headers and libraries. user/compat/ makes up for others.
ifneq ($(call defines,linux/perf_event.h,PERF_MEM_LVLNUM_CXL),1)
PEBS_CPPFLAGS += -Iuser/compat/kernel
endif
ifneq ($(call defines,sys/syscall.h,SYS_close_range),1)
PEBS_CPPFLAGS += -Iuser/compat/libc
endif
ifeq ($(call defines,demangle.h,DMGL_PARAMS),1)
PEBS_CPPFLAGS += -Iuser/compat/binutils
endif

# Following types through machine code needs Zydis 4.
ZYDIS ?= $(call defines,Zydis/SharedTypes.h,ZYDIS_MAX_OPERAND_COUNT_VISIBLE)
ifeq ($(ZYDIS),1)
PEBS_LIBS += -lZydis
else
LIB_SOURCES := $(LIB_SOURCES:user/lib/types/instruction.c=user/compat/no-zydis.c)
endif

# Vendor event names need libpfm4. Raw codes and sysfs names work without it.
LIBPFM ?= $(call defines,perfmon/pfmlib.h,LIBPFM_VERSION)
ifeq ($(LIBPFM),1)
PEBS_CPPFLAGS += -DHAVE_LIBPFM
PEBS_LIBS += -lpfm
endif

COMPILE = $(CC) -std=gnu11 -fPIC -fno-semantic-interposition $(PEBS_CPPFLAGS) $(CPPFLAGS) \
	$(WARNINGS) $(CFLAGS) -MMD -MP
SHARED_FLAGS = -shared -Wl,-soname,$(SONAME),--version-script=user/libpebs.map,--no-undefined

TOOL_SOURCES := $(wildcard user/tools/*.c)
EXAMPLE_SOURCES := $(wildcard user/examples/*.c)
SONAME := libpebs.so.0
LINKS := dumper samples histogram toperf

.PHONY: user examples
user: build/bin/pebs $(LINKS:%=build/bin/%) build/lib/libpebs.a build/lib/$(SONAME) ## Build the tools and libpebs
examples: $(EXAMPLE_SOURCES:user/examples/%.c=build/examples/%) ## Build the library's examples

# Only the library sees its own internal headers.
build/obj/user/lib/%.o build/obj/user/compat/%.o: PRIVATE_INCLUDES := -Iuser/lib
build/obj/%.o: %.c
	$(call say,CC,$<)
	@mkdir -p $(@D)
	$(Q)$(COMPILE) $(PRIVATE_INCLUDES) -c $< -o $@

define archive
	$(call say,AR,$@)
	@mkdir -p $(@D) && rm -f $@
	$(Q)$(AR) qcs $@ $^
endef

# $(call link,MORE_FLAGS)
define link
	$(call say,LD,$@)
	@mkdir -p $(@D)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) $(filter %.o %.a,$^) -o $@ -Wl,--as-needed $(1) $(PEBS_LIBS)
endef

build/lib/libpebs.a: $(LIB_SOURCES:%.c=build/obj/%.o)
	$(archive)

build/lib/$(SONAME): $(LIB_SOURCES:%.c=build/obj/%.o) user/libpebs.map
	$(call link,$(SHARED_FLAGS))

build/bin/pebs: $(TOOL_SOURCES:%.c=build/obj/%.o) build/lib/libpebs.a
	$(call link)

build/examples/%: build/obj/user/examples/%.o build/lib/libpebs.a
	$(call link)

$(LINKS:%=build/bin/%): | build/bin/pebs
	$(Q)ln -sf pebs $@

-include $(shell find build/obj -name '*.d' 2>/dev/null)
