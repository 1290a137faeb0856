/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What a mapping holds: a file, the kernel, a module, JIT code or plain memory. */
#ifndef PEBS_SYMBOL_DSO_H
#define PEBS_SYMBOL_DSO_H

#include <pebs.h>
#include <time.h>

#include "symbol/debug-info.h"
#include "symbol/debuginfod.h"
#include "symbol/go.h"
#include "symbol/maps.h"
#include "symbol/symtab.h"
#include "sys/elf-file.h"

#define PEBS_MAX_DSOS	    ((1U << 20) - 1)
#define PEBS_DSO_BUILD_TEXT (2 * PEBS_BUILD_ID_SIZE + 1)

/* The comments say what an offset in it counts from. */
enum pebs_dso_kind {
	PEBS_DSO_MEMORY,  /* address 0 */
	PEBS_DSO_JIT,	  /* address 0 */
	PEBS_DSO_FILE,	  /* the file's start */
	PEBS_DSO_VDSO,	  /* the image's start */
	PEBS_DSO_KERNEL,  /* its anchor symbol, or address 0 if the recording has none */
	PEBS_DSO_MODULE,  /* its load address */
	PEBS_DSO_KSYMBOL, /* the start of this one function, such as a BPF program */
};

/* What tells one DSO from another. It is hashed as bytes, so it has no padding. */
struct pebs_dso_key {
	const char *path; /* interned */
	uint64_t inode, generation;
	uint64_t base; /* of the kernel, a module or a file with @jit: the address of offset 0 */
	struct pebs_dso
		*jit; /* names the code of a file, such as a memfd, if that is no ELF file */
	struct pebs_elf_id id;
	uint8_t kind;	/* enum pebs_dso_kind */
	bool is_32_bit; /* for a vdso */
	uint8_t unused;
};

/* A DSO's first mapping of code, which holds clues to the right file. */
struct pebs_sighting {
	uint32_t pid, parent;
	uint64_t start, end, offset;
};

/* What has been read of a perf-PID.map. In its maps, @to_offset is the index of a symbol. */
struct pebs_jit_map {
	const char *file; /* or NULL */
	time_t tried_at;
	off_t bytes,
		unfinished_bytes; /* that were read, and those of them after the last newline */
	bool has_unfinished_symbol;
	struct pebs_maps lines;	 /* the last line for each address */
	struct pebs_maps reused; /* an earlier one that has another name */
	bool has_dump;		 /* the compiler writes a jitdump file */
	bool is_foreign; /* the recording is from another host, and that has not been said */
};

struct pebs_dso {
	struct pebs_dso_key key;
	uint32_t number;  /* from 1 */
	const char *name; /* interned */
	struct pebs_sighting seen;

	/* Nothing is read until an address hits. */
	bool tried_file, tried_symbols, tried_debug_info, tried_image;
	const char *file;      /* the verified file, or NULL */
	const char *complaint; /* why there is none, until that has been said */
	bool is_stripped;      /* so a debug file would give more names */
	bool is_go;
	PEBS_ARRAY(GElf_Phdr) loads;
	uint64_t shift; /* without @loads: added to an offset, gives the address in @symbols */
	struct pebs_symtab symbols;
	struct pebs_debug_info *debug_info;
	const char *debug_problem; /* why there is none */
	struct pebs_elf *image;	   /* the file, mapped, once its code or its frames are needed */
	Dwarf_CFI *eh_frame;
	struct pebs_go_table go;
	struct pebs_jit_map jit;
};

/* A file that the user named. */
struct pebs_given_elf {
	const char *path; /* interned */
	struct pebs_elf_id id;
};

/* All DSOs of one recording. */
struct pebs_dsos {
	const struct pebs_stream *stream;
	struct pebs_strings *strings;
	const char *symfs; /* "" for none */
	const char *kallsyms;
	PEBS_ARRAY(struct pebs_given_elf) given;
	struct pebs_hash by_key;
	struct pebs_debuginfod debuginfod;

	struct pebs_dso *kernel;
	const char *kernel_anchor;	     /* such as "_text" */
	struct pebs_kallsyms *kallsyms_file; /* while it is being read */
	bool tried_kallsyms;
	bool kallsyms_is_live;
	bool kallsyms_is_same_boot;
	struct pebs_hash
		module_symbols; /* struct pebs_symtab, by the address of an interned name */

	unsigned int nr_complaints;
	bool said_stripped, said_no_lines, said_reused, said_copied;
	unsigned int unwind_warnings; /* a bit for each that was given */
};

int pebs_dsos_init(struct pebs_dsos *dsos, const struct pebs_stream *stream,
		   struct pebs_strings *strings, const struct pebs_decoder_options *options);
void pebs_dsos_destroy(struct pebs_dsos *dsos);

/* Drops the modules' symbols that were read from kallsyms. */
void pebs_dsos_forget_modules(struct pebs_dsos *dsos);

/* Finds the DSO of @key, or makes it. */
int pebs_dsos_get(struct pebs_dsos *dsos, const struct pebs_dso_key *key, struct pebs_dso **dso);

/* The build id that the recording has for @dso, in its maps or in its header. */
struct pebs_elf_id pebs_dso_recorded_id(const struct pebs_dsos *dsos, const struct pebs_dso *dso);

/* Text that is the same for two DSOs only if they are one build. False if nothing shows that. */
bool pebs_dso_spell_build(char text[PEBS_DSO_BUILD_TEXT], const struct pebs_dsos *dsos,
			  const struct pebs_dso *dso);

/* Whether a JIT map names the code of @dso, whose file has been looked for. */
static inline bool pebs_dso_is_generated(const struct pebs_dso *dso)
{
	return dso->key.kind == PEBS_DSO_JIT || (dso->key.jit && !dso->file);
}

/* Notes why @dso has no names. It is said only if they are asked for. */
PEBS_PRINTF(3)
int pebs_dso_complain(struct pebs_dsos *dsos, struct pebs_dso *dso, const char *format, ...);

#endif
