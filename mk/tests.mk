# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# The programs that the tests run.

SANITIZE := -O1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
TEST_INCLUDES := -Iuser/lib -Itests -I.

UNIT_TESTS := $(patsubst %.c,build/%,$(wildcard tests/unit/*.c))
UNIT_SUPPORT := $(wildcard tests/unit/support/*.c)
# The parts of the module that use no Linux interface.
PORTABLE_SOURCES := $(wildcard module/portable/*.c)
TEST_PROGRAMS := $(patsubst %.c,build/tests/bin/%, \
	$(notdir $(wildcard tests/machine/workloads/*.c tests/guest/programs/*.c)))

.PHONY: test-programs unit-tests
test-programs: user examples $(TEST_PROGRAMS)
unit-tests: $(UNIT_TESTS)

build/obj/sanitized/%.o: %.c
	$(call say,CC,$< (sanitized))
	@mkdir -p $(@D)
	$(Q)$(COMPILE) $(SANITIZE) $(TEST_INCLUDES) -c $< -o $@

build/tests/libsanitized.a: \
		$(patsubst %.c,build/obj/sanitized/%.o,$(LIB_SOURCES) $(PORTABLE_SOURCES) $(UNIT_SUPPORT))
	$(archive)

build/tests/unit/%: build/obj/sanitized/tests/unit/%.o build/tests/libsanitized.a
	$(call link,$(SANITIZE) -lcmocka)

build/obj/tests/%.o: PRIVATE_INCLUDES := $(TEST_INCLUDES)

build/tests/bin/%: build/obj/tests/machine/workloads/%.o
	$(call link)

build/tests/libguest.a: $(patsubst %.c,build/obj/%.o,$(wildcard tests/guest/support/*.c))
	$(archive)

build/tests/bin/%: build/obj/tests/guest/programs/%.o build/tests/libguest.a build/lib/libpebs.a
	$(call link)
