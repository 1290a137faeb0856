/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * For programs that know the site and field of their own data, and print them for each byte.
 *
 * Without PEBS, page faults stand in for samples: while it is watched, a page with such data is
 * locked again after each instruction, so every access to it faults.
 */
#ifndef ANSWERS_H
#define ANSWERS_H

#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

#define NOINLINE  __attribute__((noinline, unused))
#define PAGE	  4096
#define OWN_PAGES __attribute__((aligned(PAGE)))
#define TRAP_FLAG 0x100

static struct OWN_PAGES {
	char *pages[1024], *open[8];
	int nr_pages, nr_open;
	char site[128];
} answers;

static NOINLINE void note_site(const char *function, const char *file, int line)
{
	snprintf(answers.site, sizeof(answers.site), "%s %s:%d", function, basename(file), line);
}

/* Goes on the line that allocates. */
#define HERE note_site(__func__, __FILE__, __LINE__)
/* For data that is no allocation. */
#define VARIABLE(name) strcpy(answers.site, #name)

/* A @field that starts with '?' is one that the tools may leave without a name. */
static NOINLINE void expect_bytes(const volatile void *start, size_t size, const char *field)
{
	for (uintptr_t at = (uintptr_t)start; at < (uintptr_t)start + size; at++) {
		char *page = (char *)(at / PAGE * PAGE);
		int i = 0;

		printf("%lx\t%s\t%s\n", (unsigned long)at, answers.site, field);
		while (i < answers.nr_pages && answers.pages[i] != page)
			i++;
		answers.pages[i] = page;
		answers.nr_pages += i == answers.nr_pages;
	}
}

#define EXPECT(lvalue, field) expect_bytes(&(lvalue), sizeof(lvalue), field)

static void on_signal(int number, siginfo_t *info, void *context)
{
	greg_t *flags = &((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL];
	char *page = (char *)((uintptr_t)info->si_addr / PAGE * PAGE);

	if (number == SIGSEGV) {
		if (answers.nr_open == 8 || mprotect(page, PAGE, PROT_READ | PROT_WRITE))
			abort();
		answers.open[answers.nr_open++] = page;
		*flags |= TRAP_FLAG;
		return;
	}
	while (answers.nr_open)
		mprotect(answers.open[--answers.nr_open], PAGE, PROT_NONE);
	*flags &= ~TRAP_FLAG;
}

static NOINLINE void catch_faults(void)
{
	struct sigaction action;

	memset(&action, 0, sizeof(action));
	action.sa_sigaction = on_signal;
	action.sa_flags = SA_SIGINFO;
	sigaction(SIGSEGV, &action, NULL);
	sigaction(SIGTRAP, &action, NULL);
}

static NOINLINE void protect(int protection)
{
	for (int i = 0; i < answers.nr_pages; i++)
		mprotect(answers.pages[i], PAGE, protection);
}

/*
 * Before the first touch of @start, the addresses may have been another allocation's. It is no
 * mapping, as the same would go for that.
 */
static NOINLINE void watch(long (*work)(void))
{
	static volatile long start[PAGE / sizeof(long)] OWN_PAGES;

	printf("%lx\tstart\n", (unsigned long)start);
	fflush(stdout);
	catch_faults();
	protect(PROT_NONE);
	*start = 0;
	*start = work();
	protect(PROT_READ | PROT_WRITE);
}

#endif
