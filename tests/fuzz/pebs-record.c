// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Fuzzes the driver's decoder of hardware records. The first byte picks the format. */
#include "fuzz.h"
#include "module/portable/record.h"
#include "record/types.h"

static void use_record(const struct record *record, const void *buffer, size_t size)
{
	volatile u64 value;

	require(record->size && record->size % sizeof(u64) == 0);
	require(is_within(record->words, record->size, buffer, size));
	require(is_within(record->branches, record->nr_branches * sizeof(*record->branches),
			  record->words, record->size));
	for (unsigned int reg = 0; reg < 64; reg++)
		if ((RECORD_GENERAL_REGS | RECORD_XMM_REGS) >> reg & 1)
			value = record_register(record, reg);
	(void)value;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const u32 formats[] = { 1, 2, 3, 4, 5, 6, SIMPLE_PEBS_FORMAT_ARCH };
	struct record record;
	u64 *words;
	u32 format;

	if (size < 2)
		return 0;
	format = formats[data[0] % (sizeof(formats) / sizeof(*formats))];
	size--;
	words = malloc(size);
	require(words);
	memcpy(words, data + 1, size);
	for (size_t at = 0; at < size; at += record.size) {
		if (record_decode(&record, format, words + at / sizeof(*words), size - at))
			break;
		use_record(&record, words, size);
	}
	free(words);
	return 0;
}
