// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Finds a cgroup's folder among the mounts. */
#include <fcntl.h>
#include <limits.h>
#include <mntent.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "sys/cgroup.h"

static void find_root(char *root, size_t size, const char *controller)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	char line[PATH_MAX];
	struct mntent mount;

	snprintf(root, size, "/sys/fs/cgroup");
	if (!mounts)
		return;
	while (getmntent_r(mounts, &mount, line, sizeof(line))) {
		bool claimed = controller && !strcmp(mount.mnt_type, "cgroup") &&
			       hasmntopt(&mount, controller);

		if (claimed || !strcmp(mount.mnt_type, "cgroup2"))
			snprintf(root, size, "%s", mount.mnt_dir);
		if (claimed)
			break;
	}
	endmntent(mounts);
}

int pebs_cgroup_open(const char *name, const char *controller)
{
	char root[PATH_MAX], path[2 * PATH_MAX];
	int fd;

	find_root(root, sizeof(root), controller);
	/* /proc/PID/cgroup starts its names with a slash too. */
	if (!strncmp(name, root, strlen(root)))
		snprintf(path, sizeof(path), "%s", name);
	else
		snprintf(path, sizeof(path), "%s/%s", root, name + (name[0] == '/'));
	fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	return fd < 0 ? pebs_fail(-EBADF, "cgroup %s: %m", path) : fd;
}
