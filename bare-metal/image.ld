/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* One segment that starts with the file, so that a multiboot loader can copy it as it is. */
ENTRY(start)
PHDRS { all PT_LOAD FILEHDR PHDRS FLAGS(7); }
SECTIONS {
	image_start = 0x100000;
	. = image_start + SIZEOF_HEADERS;
	.multiboot ALIGN(8) : { *(.multiboot) } :all
	/* The id follows the note's header and its name. */
	.note.gnu.build-id : { image_build_id = . + 16; *(.note.gnu.build-id) }
	.text : { *(.text*) }
	.data : { *(.rodata*) *(.data*) }
	image_end = .;
	.bss : { *(.bss*) }
	bss_end = .;
	/DISCARD/ : { *(.note*) *(.eh_frame*) }
}
