// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * A loop in which every field of a PEBS record has a known value. It prints the addresses of its
 * landmarks as NAME=HEX lines. Each round loads from the next 64-byte line of "lines" at "load",
 * stores there at "store", calls "leaf" from "call", and takes the forward branch at "fork" to
 * "join" one time in four. All through the symbol "tour", RBX, RBP, R12 and XMM1 hold the marks
 * below, and the stack is where the model's loads are fastest. The load and the store take 16
 * bytes, and still count once.
 *
 * usage: landmarks [THOUSANDS_OF_ROUNDS]
 */
#include <stdio.h>
#include <stdlib.h>

/* An odd number of lines, so that no sampling period sees only one of the model's levels. */
#define LINES_BYTES 65472
#define STRING(x)   #x
#define NUMBER(x)   STRING(x)

static char lines[LINES_BYTES] __attribute__((aligned(4096)));

void begin_tour(char *data, long rounds);
extern const void *const tour_load, *const tour_store, *const tour_call;
extern const void *const tour_fork, *const tour_join, *const tour_leaf;

/* clang-format off */
asm("	.text\n"
    "	.type begin_tour, @function; .type tour, @function; .type end_tour, @function\n"
    "begin_tour:\n"
    "	push %rbx; push %rbp; push %r12\n"
    "	mov $0xb0b0, %ebx; mov $0xb9b9, %ebp; mov $0x1212, %r12d\n"
    "	movq %rbx, %xmm1; movq %r12, %xmm2; punpcklqdq %xmm2, %xmm1\n"
    "	xor %ecx, %ecx; xor %edx, %edx\n"
    "	mov %rsp, %r8; sub $512, %rsp; and $-256, %rsp; add $16, %rsp\n"
    "	jmp .Ltour_load\n"
    "	.size begin_tour, . - begin_tour\n"
    "tour:\n"
    ".Ltour_leaf:\n"
    "	ret\n"
    ".Ltour_load:\n"
    "	movups (%rdi,%rcx), %xmm2\n"
    ".Ltour_store:\n"
    "	movups %xmm2, (%rdi,%rcx)\n"
    ".Ltour_call:\n"
    "	call .Ltour_leaf\n"
    "	test $3, %sil\n"
    ".Ltour_fork:\n"
    "	jz .Ltour_join\n"
    "	nop\n"
    ".Ltour_join:\n"
    "	add $64, %ecx; cmp $" NUMBER(LINES_BYTES) ", %ecx; cmovae %edx, %ecx\n"
    "	dec %rsi; jnz .Ltour_load\n"
    "	.size tour, . - tour\n"
    "end_tour:\n"
    "	mov %r8, %rsp; pop %r12; pop %rbp; pop %rbx\n"
    "	ret\n"
    "	.size end_tour, . - end_tour\n"
    "	.irp name, load, store, call, fork, join, leaf\n"
    "	.pushsection .data.rel.ro, \"aw\"\n"
    "tour_\\name: .quad .Ltour_\\name\n"
    "	.popsection\n"
    "	.endr\n");
/* clang-format on */

int main(int argc, char **argv)
{
	printf("lines=%p\nload=%p\nstore=%p\ncall=%p\nfork=%p\njoin=%p\nleaf=%p\n", lines,
	       tour_load, tour_store, tour_call, tour_fork, tour_join, tour_leaf);
	begin_tour(lines, 1000 * (argc > 1 ? strtol(argv[1], NULL, 0) : 1000));
	return 0;
}
