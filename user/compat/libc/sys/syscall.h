/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What glibc 2.31 lacks, though Linux 5.10 has it. */
#include_next <sys/syscall.h>

#ifndef SYS_close_range
#define SYS_close_range __NR_close_range
#endif
