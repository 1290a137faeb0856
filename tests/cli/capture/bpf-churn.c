// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * usage: bpf-churn NAME [COMMAND...]
 * Loads a BPF program and spends its time in that. A command is run instead, and inherits the
 * program: "bpf-churn" without arguments then spends its time there.
 */
#include <linux/bpf.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LENGTH	   1000
#define PROGRAM_FD 77

static int load(const char *name)
{
	static struct bpf_insn code[LENGTH] = { { .code = BPF_ALU64 | BPF_MOV | BPF_K, .imm = 1 } };
	static union bpf_attr attr;

	for (int i = 1; i < LENGTH - 1; i++)
		code[i] = (struct bpf_insn){ .code = BPF_ALU64 | BPF_MUL | BPF_K, .imm = 11 };
	code[LENGTH - 1].code = BPF_JMP | BPF_EXIT;
	attr.prog_type = BPF_PROG_TYPE_SOCKET_FILTER;
	attr.insn_cnt = LENGTH;
	attr.insns = (unsigned long)code;
	attr.license = (unsigned long)"GPL";
	strncpy(attr.prog_name, name, sizeof(attr.prog_name) - 1);
	return dup2(syscall(SYS_bpf, BPF_PROG_LOAD, &attr, sizeof(attr)), PROGRAM_FD);
}

int main(int argc, char **argv)
{
	static char packet[64];
	static union bpf_attr run;

	if (argc > 1 && load(argv[1]) < 0)
		return 1;
	if (argc > 2)
		return execvp(argv[2], argv + 2);
	run.test.prog_fd = PROGRAM_FD;
	run.test.data_in = (unsigned long)packet;
	run.test.data_size_in = sizeof(packet);
	run.test.repeat = 50000;
	return syscall(SYS_bpf, BPF_PROG_TEST_RUN, &run, sizeof(run)) != 0;
}
