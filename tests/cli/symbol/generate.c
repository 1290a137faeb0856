// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Runs generated code from a memfd, or tells of it in a jitdump. Its files go under ./tmp. */
#define _GNU_SOURCE
#include <elf.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define OFFSET 8192

/* 1: dec %rdi; jnz 1b; ret */
static const char loop[8] = "\x48\xff\xcf\x75\xfb\xc3";

static void run(void *code)
{
	((void (*)(long))code)(40000000);
}

static FILE *create(const char *kind, const char *suffix)
{
	char path[64];

	snprintf(path, sizeof(path), "tmp/%s-%d.%s", kind, getpid(), suffix);
	return fopen(path, "w+");
}

static int run_from_memfd(int flags)
{
	int fd = memfd_create("heap", 0);
	FILE *map = create("perf", "map");
	char *code;

	if (pwrite(fd, loop, sizeof(loop), OFFSET) < 0)
		return 1;
	code = mmap(NULL, 4096, PROT_READ | PROT_EXEC, flags, fd, OFFSET);
	fprintf(map, "%lx %zx in_memfd\n", (long)code, sizeof(loop));
	run(code);
	return fclose(map);
}

static void put(FILE *dump, size_t size, uint64_t value)
{
	fwrite(&value, size, 1, dump);
}

static void put_time(FILE *dump)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	put(dump, 8, now.tv_sec * 1000000000ULL + now.tv_nsec);
}

static void begin_record(FILE *dump, int type, size_t size)
{
	put(dump, 4, type);
	put(dump, 4, 16 + size);
	put_time(dump);
}

/* A record of lines, 0 for the loop and 1 for its end, in either order; then one of code. */
static void load(FILE *dump, char *code, const char name[8], int line, int first)
{
	begin_record(dump, 2, 16 + 2 * 24);
	put(dump, 8, (long)code);
	put(dump, 8, 2);
	for (int i = first, left = 2; left--; i = !i) {
		put(dump, 8, (long)code + 5L * i);
		put(dump, 8, line + i);
		fwrite("game.js", 8, 1, dump);
	}
	begin_record(dump, 0, 40 + 8 + sizeof(loop));
	put(dump, 4, getpid());
	put(dump, 4, getpid());
	put(dump, 8, (long)code);
	put(dump, 8, (long)code);
	put(dump, 8, sizeof(loop));
	put(dump, 8, line);
	fwrite(name, 8, 1, dump);
	fwrite(loop, sizeof(loop), 1, dump);
}

static int run_with_jitdump(void)
{
	char *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	const uint32_t header[] = { 0x4a695444, 1, 40, EM_X86_64, 0, getpid() };
	FILE *dump = create("jit", "dump");

	fwrite(header, sizeof(header), 1, dump);
	put_time(dump);
	put(dump, 8, 0);
	/* This tells perf where the file is. */
	if (mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(dump), 0) == MAP_FAILED)
		return 1;
	memcpy(code, loop, sizeof(loop));
	load(dump, code, "earlier", 10, 0);
	run(code);
	load(dump, code, "another", 20, 1);
	run(code);
	return fclose(dump);
}

int main(int argc, char **argv)
{
	if (argc < 2)
		return run_with_jitdump();
	return run_from_memfd(strcmp(argv[1], "shared") ? MAP_PRIVATE : MAP_SHARED);
}
