// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* From a multiboot loader to 64-bit C, with an NMI handler and the serial ports. No PEBS here. */
#include "boot.h"
#include "minimal.h"

#define OUTPUT_PORT   0x3f8
#define MESSAGE_PORT  0x2f8
#define LINE_CONTROL  3
#define DIVISOR_LATCH 0x80 /* the first two registers are the divisor of 115,200 baud */
#define EIGHT_BITS    0x03 /* with no parity and one stop bit */
#define LINE_STATUS   5
#define READY_TO_SEND 0x20
#define EXIT_PORT     0xf4 /* QEMU's isa-debug-exit, which ends with twice the value plus one */

#define APIC_SPURIOUS (*(volatile u32 *)0xfee000f0)
#define APIC_ENABLE   0x100

#define VECTOR_NMI     2
#define CODE_SEGMENT   8
#define INTERRUPT_GATE 0x8e00

/* Present, writable, accessed, dirty and 2 MiB, as PEBS needs. */
#define HUGE_PAGE_FLAGS 0xe3
#define FREE_PAGE	(16ULL << 20)
/* Above the machine's memory, and below its devices. */
#define SPARE_ENTRY 512

/* Maps the first 4 GiB to themselves, enters long mode, and calls boot_main(). */
asm(".section .multiboot, \"a\"\n"
    "header: .long 0x1badb002, 0x10000, -(0x1badb002 + 0x10000)\n"
    "	.long header, image_start, image_end, bss_end, start\n"
    ".text\n"
    ".code32\n"
    ".globl start\n"
    "start: mov $stack_top, %esp\n"
    "	movl $directories + 0x63, top_level\n"
    "	xor %ecx, %ecx\n"
    "1:	mov %ecx, %eax; shl $21, %eax; or $0xe3, %eax\n"
    "	mov %eax, huge_pages(, %ecx, 8)\n"
    "	inc %ecx; cmp $2048, %ecx; jne 1b\n"
    "	.irp i, 0, 1, 2, 3\n"
    "	movl $huge_pages + \\i * 4096 + 0x63, directories + \\i * 8\n"
    "	.endr\n"
    "	mov $top_level, %eax; mov %eax, %cr3\n"
    "	mov $0x20, %eax; mov %eax, %cr4\n"				  /* PAE */
    "	mov $0xc0000080, %ecx; mov $0x100, %eax; xor %edx, %edx; wrmsr\n" /* EFER.LME */
    "	mov %cr0, %eax; bts $31, %eax; mov %eax, %cr0\n"		  /* paging */
    "	lgdt segments\n"
    "	ljmp $8, $2f\n"
    ".code64\n"
    "2:	xor %eax, %eax; mov %eax, %ss; mov %ebx, %edi\n"
    "	call boot_main\n"
    ".data\n"
    "segments: .word 15; .long segments; .word 0\n" /* the null entry holds the table's address */
    "	.quad 0x00af9b000000ffff\n"
    ".bss\n"
    ".balign 4096\n"
    "top_level: .skip 4096\n"
    "directories: .skip 4096\n"
    "huge_pages: .skip 4 * 4096\n"
    "	.skip 16384\n"
    "stack_top:\n"
    ".text");

/* Saves the registers that a C function may change. With these nine, the stack stays aligned. */
asm("nmi_entry:\n"
    "	.irp r, ax, cx, dx, si, di, 8, 9, 10, 11; push %r\\r; .endr\n"
    "	cld; call boot_nmi\n"
    "	.irp r, 11, 10, 9, 8, di, si, dx, cx, ax; pop %r\\r; .endr\n"
    "	iretq");

extern u64 huge_pages[2048];
extern const char nmi_entry[];

struct multiboot_info {
	u32 flags, memory[2], device;
	u32 command_line;
};

void *memcpy(void *to, const void *from, __SIZE_TYPE__ size);
void *memset(void *to, int byte, __SIZE_TYPE__ size);
void boot_main(const struct multiboot_info *info);
void boot_nmi(void);

void *memcpy(void *to, const void *from, __SIZE_TYPE__ size)
{
	void *at = to;

	asm volatile("rep movsb" : "+D"(at), "+S"(from), "+c"(size) : : "memory");
	return to;
}

void *memset(void *to, int byte, __SIZE_TYPE__ size)
{
	void *at = to;

	asm volatile("rep stosb" : "+D"(at), "+c"(size) : "a"(byte) : "memory");
	return to;
}

static void out(u16 port, u8 byte)
{
	asm volatile("outb %0, %1" : : "a"(byte), "d"(port));
}

static u8 in(u16 port)
{
	u8 byte;

	asm volatile("inb %1, %0" : "=a"(byte) : "d"(port));
	return byte;
}

static void set_up_port(u16 port)
{
	out(port + LINE_CONTROL, DIVISOR_LATCH);
	out(port, 1);
	out(port + 1, 0);
	out(port + LINE_CONTROL, EIGHT_BITS);
}

static void send(u16 port, u8 byte)
{
	while (!(in(port + LINE_STATUS) & READY_TO_SEND))
		continue;
	out(port, byte);
}

void boot_write(const void *bytes, u64 size)
{
	for (u64 i = 0; i < size; i++)
		send(OUTPUT_PORT, ((const u8 *)bytes)[i]);
}

void boot_say(const char *line)
{
	while (*line)
		send(MESSAGE_PORT, *line++);
	send(MESSAGE_PORT, '\n');
}

void boot_exit(const char *why)
{
	if (why)
		boot_say(why);
	out(EXIT_PORT, why ? 2 : 1);
	for (;;)
		asm volatile("hlt");
}

void *boot_map_twice(void)
{
	huge_pages[SPARE_ENTRY] = huge_pages[SPARE_ENTRY + 1] = FREE_PAGE | HUGE_PAGE_FLAGS;
	asm volatile("mov %%cr3, %%rax; mov %%rax, %%cr3" : : : "rax", "memory");
	return (void *)((u64)SPARE_ENTRY * BOOT_HUGE_PAGE);
}

void boot_nmi(void)
{
	if (!pebs_nmi())
		boot_exit("an NMI came that the driver did not claim");
}

/* Any other exception finds no gate, and resets the machine. */
static void catch_nmis(void)
{
	static u64 gates[2 * (VECTOR_NMI + 1)];
	const u64 handler = (u64)nmi_entry;
	const struct __attribute__((packed)) {
		u16 limit;
		void *base;
	} table = { sizeof(gates) - 1, gates };

	gates[2UL * VECTOR_NMI] = (handler & 0xffff) | CODE_SEGMENT << 16 |
				  (u64)INTERRUPT_GATE << 32 | handler >> 16 << 48;
	asm volatile("lidt %0" : : "m"(table) : "memory");
	APIC_SPURIOUS = APIC_ENABLE | 0xff;
}

/* QEMU's command line is the image's path, a space, and what -append gave. */
void boot_main(const struct multiboot_info *info)
{
	char *path = (char *)(u64)info->command_line, *end = path;

	while (*end)
		end++;
	if (end > path && end[-1] == ' ')
		end[-1] = '\0';
	set_up_port(OUTPUT_PORT);
	set_up_port(MESSAGE_PORT);
	catch_nmis();
	boot_exit(program_main(path));
}
