// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A command that is forked first and executed later. */
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/child.h"
#include "base/io.h"

#define EXIT_NOT_RUN	   127
#define TERMINATE_GRACE_MS 2000

/* The parent's handlers must not run in the child while it is held. */
static void reset_signals(void)
{
	struct sigaction action;
	sigset_t none;

	for (int number = 1; number < NSIG; number++)
		if (!sigaction(number, NULL, &action) &&
		    (action.sa_handler != SIG_IGN || number == SIGPIPE))
			signal(number, SIG_DFL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
}

/* The socket closes on exec, so the parent reads either an errno or the end. */
__attribute__((noreturn)) static void run_child(int socket, char *const *argv, int output,
						char *const *envp)
{
	char go;
	int error;

	reset_signals();
	if (pebs_read_full(socket, &go, 1) != 1)
		_exit(EXIT_NOT_RUN);
	if (output < 0 || dup2(output, STDOUT_FILENO) >= 0)
		execvpe(argv[0], argv, envp ?: environ);
	error = errno;
	pebs_write_full(socket, &error, sizeof(error));
	_exit(EXIT_NOT_RUN);
}

int pebs_child_fork_with(struct pebs_child *child, char *const *argv, int output, char *const *envp)
{
	int sockets[2], err;
	pid_t pid;

	memset(child, 0, sizeof(*child));
	if (!argv[0])
		return pebs_fail(-EINVAL, "the command is empty");
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets))
		return pebs_fail_errno("cannot start %s", argv[0]);
	pid = fork();
	if (pid == 0) {
		close(sockets[0]);
		run_child(sockets[1], argv, output, envp);
	}
	err = pid < 0 ? pebs_fail_errno("cannot start %s", argv[0]) : 0;
	close(sockets[1]);
	if (err) {
		close(sockets[0]);
		return err;
	}

	*child = (struct pebs_child){ .pid = pid, .socket = sockets[0], .name = argv[0] };
	child->pidfd = syscall(SYS_pidfd_open, pid, 0);
	if (child->pidfd < 0) {
		err = pebs_fail_errno("cannot watch %s", argv[0]);
		pebs_child_close(child);
	}
	return err;
}

int pebs_child_release(struct pebs_child *child)
{
	int error = 0;

	if (send(child->socket, "", 1, MSG_NOSIGNAL) != 1)
		error = errno;
	else if (pebs_read_full(child->socket, &error, sizeof(error)) != sizeof(error))
		error = 0;
	close(child->socket);
	child->socket = -1;
	if (!error)
		return 0;

	pebs_child_wait(child, true);
	if (error == ENOENT && !strchr(child->name, '/'))
		return pebs_fail(-ENOENT, "cannot run %s: command not found", child->name);
	return pebs_fail(-error, "cannot run %s: %s", child->name, strerror(error));
}

int pebs_child_wait(struct pebs_child *child, bool block)
{
	while (!child->ended) {
		pid_t pid = waitpid(child->pid, &child->status, block ? 0 : WNOHANG);

		if (pid == 0)
			return 0;
		if (pid < 0 && errno == EINTR)
			continue;
		/* Also on failure: with SIGCHLD ignored, the pid is free for reuse by now. */
		child->ended = true;
		if (pid < 0)
			return pebs_fail_errno("cannot wait for %s", child->name);
	}
	return 1;
}

void pebs_child_terminate(struct pebs_child *child)
{
	struct pollfd end = { .fd = child->pidfd, .events = POLLIN };
	bool held = child->socket >= 0;

	if (!child->pid || pebs_child_wait(child, false))
		return;
	if (held || kill(child->pid, SIGTERM) || poll(&end, 1, TERMINATE_GRACE_MS) != 1)
		kill(child->pid, SIGKILL);
	pebs_child_wait(child, true);
}

void pebs_child_close(struct pebs_child *child)
{
	if (!child->pid)
		return;
	pebs_child_terminate(child);
	if (child->socket >= 0)
		close(child->socket);
	if (child->pidfd >= 0)
		close(child->pidfd);
	child->pid = 0;
}
