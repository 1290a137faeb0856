// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Opens and writes output files. */
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "file/output.h"
#include "file/retry.h"

#define OPEN_FLAGS (O_WRONLY | O_CLOEXEC | O_NOCTTY)
/* As in perf: a recording shows where the kernel is loaded. */
#define PRIVATE_MODE 0600
#define OLD_SUFFIX   ".old"
/* For each page that it fills, Linux 6.12's tmpfs touches all the pages that are left to write. */
#define MAX_WRITE (128 << 10)

static bool is_input(const struct pebs_stream *stream, const struct stat *status)
{
	for (size_t i = 0; i < stream->inputs.count; i++)
		if (stream->inputs.at[i].device == status->st_dev &&
		    stream->inputs.at[i].inode == status->st_ino)
			return true;
	return false;
}

bool pebs_file_is_input(const struct pebs_stream *stream, const char *path)
{
	struct stat status;

	return !stat(path, &status) && is_input(stream, &status);
}

static int refuse_input(const char *name, const struct stat *status,
			const struct pebs_stream *stream)
{
	if (!is_input(stream, status))
		return 0;
	return pebs_fail(-EEXIST, "%s is also an input: write to another file", name);
}

bool pebs_output_gets_messages(const struct pebs_output *output)
{
	struct stat ours, errors;

	return !fstat(output->fd, &ours) && !fstat(STDERR_FILENO, &errors) &&
	       output->fd != STDERR_FILENO && !S_ISCHR(ours.st_mode) &&
	       ours.st_dev == errors.st_dev && ours.st_ino == errors.st_ino;
}

static int examine(struct pebs_output *output, const struct pebs_stream *stream)
{
	struct stat status;

	if (output->fd < 0 || fstat(output->fd, &status))
		return pebs_fail_errno("%s", output->name);
	if (!S_ISREG(status.st_mode))
		return 0;
	output->regular = true;
	output->whole_file = output->named || !status.st_size;
	/* With O_APPEND, even pwrite() appends. */
	output->seekable = output->whole_file && !lseek(output->fd, 0, SEEK_CUR) &&
			   !(fcntl(output->fd, F_GETFL) & O_APPEND);
	return refuse_input(output->name, &status, stream);
}

static int set_name(struct pebs_output *output, const char *path)
{
	bool named = strcmp(path, "-") != 0;

	*output = (struct pebs_output){
		.name = strdup(named ? path : "standard output"),
		.fd = -1,
		.named = named,
	};
	return output->name ? 0 : pebs_no_memory();
}

int pebs_output_open(struct pebs_output *output, const char *path, const struct pebs_stream *stream)
{
	if (set_name(output, path))
		return -ENOMEM;
	if (!output->named) {
		output->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
		return examine(output, stream);
	}
	output->fd = open(path, OPEN_FLAGS | O_CREAT | O_EXCL, PRIVATE_MODE);
	output->created = output->fd >= 0;
	if (!output->created && errno == EEXIST)
		output->fd = open(path, OPEN_FLAGS | O_CREAT, PRIVATE_MODE);
	return examine(output, stream);
}

int pebs_output_open_like(struct pebs_output *output, const char *path,
			  const struct pebs_output *model, const struct pebs_stream *stream)
{
	struct stat status;
	int err = set_name(output, path);

	if (!err && !lstat(path, &status))
		err = refuse_input(path, &status, stream);
	if (err)
		return err;
	/* The user did not name this path, so do not follow a link that is waiting there. */
	if (unlink(path) && errno != ENOENT)
		return pebs_fail_errno("%s", path);
	output->fd = open(path, OPEN_FLAGS | O_CREAT | O_EXCL, PRIVATE_MODE);
	output->created = output->fd >= 0;
	err = examine(output, stream);

	/* After "sudo dumper -b >FILE", whoever can read FILE must be able to read this too. */
	if (!err && !fstat(model->fd, &status) && !fchown(output->fd, status.st_uid, status.st_gid))
		fchmod(output->fd, status.st_mode & 0666);
	return err;
}

int pebs_output_lock(struct pebs_output *output)
{
	if (!output->regular)
		return 0;
	/* Where the file system has no locks, check_size() must do. */
	if (flock(output->fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK) {
		output->created = false;
		return pebs_fail(-EBUSY,
				 "another capture is writing to %s: wait, or name another file",
				 output->name);
	}
	output->locked = true;
	return 0;
}

int pebs_output_rename(struct pebs_output *output, const char *path)
{
	if (rename(output->name, path))
		return pebs_fail_errno("cannot rename %s to %s", output->name, path);
	return 0;
}

int pebs_output_keep_old(struct pebs_output *output, const struct pebs_stream *stream)
{
	struct pebs_output old = *output;
	char path[PATH_MAX + sizeof(OLD_SUFFIX)];
	struct stat status;
	int err;

	if (!old.named || lstat(old.name, &status) || !S_ISREG(status.st_mode) || !status.st_size)
		return 0;
	snprintf(path, sizeof(path), "%s" OLD_SUFFIX, old.name);
	err = pebs_output_rename(&old, path);
	if (err)
		return err;
	err = pebs_output_open(output, old.name, stream) ?: pebs_output_lock(output);
	pebs_output_close(&old);
	return err;
}

/* A shell's ">FILE" heeds no lock. To write on after it would leave a hole that reads as data. */
static int check_size(struct pebs_output *output)
{
	struct stat status;

	if (!output->locked || !output->whole_file || fstat(output->fd, &status) ||
	    (uint64_t)status.st_size == output->written)
		return 0;
	output->seekable = false;
	return pebs_fail(-ESTALE, "another program has %s %s, which spoils the recording",
			 (uint64_t)status.st_size < output->written ? "emptied" : "written to",
			 output->name);
}

static int write_error(const struct pebs_output *output)
{
	return pebs_fail_errno("cannot write to %s", output->name);
}

int pebs_output_start(struct pebs_output *output)
{
	output->started = true;
	if (output->named && output->whole_file && !output->created && ftruncate(output->fd, 0))
		return write_error(output);
	return 0;
}

/* Like writev(), but for at most MAX_WRITE bytes. */
static ssize_t write_some(int fd, struct iovec *parts, int count)
{
	size_t size = 0;
	int whole = 0;
	struct iovec cut;
	ssize_t done;

	for (; whole < count && size + parts[whole].iov_len <= MAX_WRITE; whole++)
		size += parts[whole].iov_len;
	if (whole == count)
		return writev(fd, parts, count);
	cut = parts[whole];
	parts[whole].iov_len = MAX_WRITE - size;
	done = writev(fd, parts, whole + 1);
	parts[whole] = cut;
	return done;
}

int pebs_output_gather(struct pebs_output *output, struct iovec *parts, int count)
{
	int err = check_size(output);
	uint64_t total = 0;

	if (err)
		return err;
	while (count) {
		ssize_t done = write_some(output->fd, parts, count);

		if (done < 0 && pebs_should_retry(output->fd, POLLOUT))
			continue;
		if (done < 0)
			return write_error(output);
		total += done;
		for (; count && (size_t)done >= parts->iov_len; parts++, count--)
			done -= parts->iov_len;
		if (count) {
			parts->iov_base = (char *)parts->iov_base + done;
			parts->iov_len -= done;
		}
	}
	output->written += total;
	return 0;
}

int pebs_output_write(struct pebs_output *output, const void *bytes, size_t size)
{
	struct iovec part = { (void *)bytes, size };

	return size ? pebs_output_gather(output, &part, 1) : 0;
}

int pebs_output_drain(struct pebs_output *output, struct pebs_batch *batch)
{
	size_t size = batch->size;

	batch->size = 0;
	return batch->err ?: pebs_output_write(output, batch->at, size);
}

int pebs_output_rewrite(struct pebs_output *output, const void *bytes, size_t size)
{
	errno = 0;
	return pwrite(output->fd, bytes, size, 0) == (ssize_t)size ? 0 : write_error(output);
}

int pebs_output_close(struct pebs_output *output)
{
	int err = 0;

	if (!output->name)
		return 0;
	if (output->created && !output->started)
		unlink(output->name);
	/* The shell may keep standard output open, and with it the lock. */
	if (output->locked)
		flock(output->fd, LOCK_UN);
	/* A network file system may report a full disk only now. */
	if (output->fd >= 0 && close(output->fd) && errno != EINTR)
		err = write_error(output);
	free(output->name);
	memset(output, 0, sizeof(*output));
	return err;
}

bool pebs_path_of(int fd, char *path)
{
	struct stat opened, named;
	char link[64];
	ssize_t length;

	snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	length = readlink(link, path, PATH_MAX - 1);
	if (length <= 0)
		return false;
	path[length] = '\0';
	return !fstat(fd, &opened) && S_ISREG(opened.st_mode) && !stat(path, &named) &&
	       opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}
