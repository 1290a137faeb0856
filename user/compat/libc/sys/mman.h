/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What glibc 2.31 lacks, though Linux 5.10 has it. */
#include_next <sys/mman.h>

#ifndef MREMAP_DONTUNMAP
#define MREMAP_DONTUNMAP 4
#endif
