// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The workload of tests/machine/workloads/split3.c, without a C library. */
#include "boot.h"
#include "../tests/machine/workloads/split3.h"

void split3(long millions)
{
	spin(millions);
}
