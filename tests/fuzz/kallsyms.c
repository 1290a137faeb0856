// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Fuzzes the parsers of a line of /proc/kallsyms and of /proc/modules. */
#include "fuzz.h"
#include "sys/tables.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct pebs_kallsyms_line symbol;
	struct pebs_modules_line module;

	if (pebs_tables_parse_kallsyms(&symbol, (const char *)data, size)) {
		require(is_within(symbol.name.at, symbol.name.length, data, size));
		require(is_within(symbol.module.at, symbol.module.length, data, size));
	}
	if (pebs_tables_parse_modules(&module, (const char *)data, size))
		require(is_within(module.name.at, module.name.length, data, size));
	return 0;
}
