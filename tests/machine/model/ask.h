/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* How a program in the guest calls the model. */
#ifndef MODEL_ASK_H
#define MODEL_ASK_H

#include <cpuid.h>
#include <stdint.h>

#include "control.h"

static inline uint64_t ask_model(uint32_t leaf, uint32_t argument)
{
	uint32_t eax, ebx, ecx, edx;

	__cpuid_count(leaf, argument, eax, ebx, ecx, edx);
	return (uint64_t)edx << 32 | eax;
}

#endif
