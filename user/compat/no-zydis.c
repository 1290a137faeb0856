// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Stands in for types/instruction.c where there is no Zydis 4. It decodes nothing, and says so. */
#include <pthread.h>

#include "base/error.h"
#include "types/instruction.h"

static void warn(void)
{
	pebs_warn("this build lacks Zydis 4, so only variables have types and fields");
}

bool pebs_instruction_decode(struct pebs_instruction *instruction, const uint8_t *code, size_t size,
			     uint64_t address)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	(void)instruction, (void)code, (void)size, (void)address;
	pthread_once(&once, warn);
	return false;
}
