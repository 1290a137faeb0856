// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Whole reads and writes, temporary files, and the one-line files of /proc and /sys. */
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/io.h"

ssize_t pebs_read_full(int fd, void *buffer, size_t size)
{
	size_t done = 0;

	while (done < size) {
		ssize_t got = read(fd, (char *)buffer + done, size - done);

		if (got == 0)
			break;
		if (got > 0)
			done += got;
		else if (errno != EINTR)
			return pebs_errno();
	}
	return done;
}

int pebs_write_full(int fd, const void *buffer, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t put = write(fd, (const char *)buffer + done, size - done);

		if (put >= 0)
			done += put;
		else if (errno != EINTR)
			return pebs_errno();
	}
	return 0;
}

int pebs_read_text(char *text, size_t size, const char *path_format, ...)
{
	char path[PATH_MAX];
	ssize_t length;
	va_list args;
	int fd;

	va_start(args, path_format);
	vsnprintf(path, sizeof(path), path_format, args);
	va_end(args);

	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return pebs_fail_errno("%s", path);
	length = pebs_read_full(fd, text, size - 1);
	close(fd);
	if (length < 0)
		return pebs_fail(length, "%s: %s", path, strerror(-length));
	if (length && text[length - 1] == '\n')
		length--;
	text[length] = '\0';
	return 0;
}

int pebs_read_number(const char *path, long *number)
{
	char text[32], *end;
	int err = pebs_read_text(text, sizeof(text), "%s", path);

	if (err)
		return err;
	*number = strtol(text, &end, 0);
	if (end == text || *end)
		return pebs_fail(-EINVAL, "%s: '%s' is not a number", path, text);
	return 0;
}

int pebs_write_text(const char *path, const char *text)
{
	int err, fd = open(path, O_WRONLY | O_CLOEXEC);

	if (fd < 0)
		return pebs_fail_errno("%s", path);
	err = pebs_write_full(fd, text, strlen(text));
	close(fd);
	return err ? pebs_fail(err, "%s: %s", path, strerror(-err)) : 0;
}

const char *pebs_temporary_folder(void)
{
	const char *folder = secure_getenv("TMPDIR");

	return folder && *folder ? folder : "/tmp";
}

int pebs_open_temporary(const char *purpose)
{
	char path[PATH_MAX];
	int fd;

	snprintf(path, sizeof(path), "%s/pebs-XXXXXX", pebs_temporary_folder());
	fd = mkostemp(path, O_CLOEXEC);
	if (fd < 0)
		return pebs_fail_errno("cannot %s in %s (set TMPDIR)", purpose,
				       pebs_temporary_folder());
	unlink(path);
	return fd;
}

int pebs_open_regular(const char *path)
{
	struct stat status;
	int fd;

	if (stat(path, &status))
		return pebs_fail_errno("%s", path);
	if (!S_ISREG(status.st_mode))
		return pebs_fail(-ENOEXEC, "%s is not a regular file", path);
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	return fd < 0 ? pebs_fail_errno("%s", path) : fd;
}
