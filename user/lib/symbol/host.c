// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Compares the recorded machine with this one. */
#include <string.h>
#include <sys/utsname.h>

#include "symbol/host.h"

bool pebs_host_is_this(const struct pebs_dsos *dsos)
{
	const char *recorded = pebs_stream_fact(dsos->stream, "hostname");
	struct utsname host;

	return recorded && !uname(&host) && !strcmp(recorded, host.nodename);
}

bool pebs_host_is_other(const struct pebs_dsos *dsos)
{
	return pebs_stream_fact(dsos->stream, "hostname") && !pebs_host_is_this(dsos);
}

enum pebs_kernel_match pebs_host_kernel_match(const struct pebs_dsos *dsos)
{
	struct pebs_elf_id recorded = pebs_dso_recorded_id(dsos, dsos->kernel), running;
	const char *release = pebs_stream_fact(dsos->stream, "kernel");
	struct utsname host;

	if (recorded.size && pebs_elf_id_read(&running, "/sys/kernel/notes"))
		return pebs_elf_id_equal(&recorded, &running) ? PEBS_KERNEL_SAME :
								PEBS_KERNEL_OTHER;
	if (!release || uname(&host))
		return PEBS_KERNEL_UNTOLD;
	if (strcmp(release, host.release) != 0 || pebs_host_is_other(dsos))
		return PEBS_KERNEL_OTHER;
	return PEBS_KERNEL_SAME;
}
