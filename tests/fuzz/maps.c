// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Fuzzes the parsers of a line of /proc/PID/maps and of perf-PID.map. */
#include "fuzz.h"
#include "sys/tables.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct pebs_maps_line map;
	struct pebs_jit_line jit;

	if (pebs_tables_parse_maps(&map, (const char *)data, size))
		require(map.start <= map.end &&
			is_within(map.path.at, map.path.length, data, size));
	if (pebs_tables_parse_jit(&jit, (const char *)data, size))
		require(is_within(jit.name.at, jit.name.length, data, size));
	return 0;
}
