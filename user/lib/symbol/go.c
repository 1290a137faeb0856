// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Reads Go's pclntab, in its formats since Go 1.2. */
#include "symbol/go.h"

#define HEADER_SIZE 8
/* The word of the runtime's moduledata that holds the start of Go's code. */
#define MODULE_TEXT 22

/* The 32-bit fields of a function, after its address. */
enum {
	FUNCTION_NAME = 0,
	FUNCTION_FILES = 4,
	FUNCTION_LINES = 5,
	FUNCTION_UNIT = 7
};

/* Beyond the table's end all is 0. */
static uint64_t read_number(const struct pebs_go_table *table, uint64_t at, size_t size)
{
	uint64_t number = 0;

	if (at < table->size && size <= table->size - at)
		memcpy(&number, table->bytes + at, size);
	return number;
}

static const char *read_string(const struct pebs_go_table *table, uint64_t at)
{
	if (at >= table->size || !memchr(table->bytes + at, 0, table->size - at))
		return "";
	return (const char *)table->bytes + at;
}

static uint64_t header_word(const struct pebs_go_table *table, uint64_t index)
{
	return read_number(table, HEADER_SIZE + index * table->word, table->word);
}

/* Also for one past the last function, where that ends. */
static uint64_t start_of(const struct pebs_go_table *table, uint64_t function)
{
	return table->text +
	       read_number(table, table->index + 2 * function * table->field, table->field);
}

static uint32_t field_of(const struct pebs_go_table *table, uint64_t function, uint64_t field)
{
	uint64_t at =
		read_number(table, table->index + (2 * function + 1) * table->field, table->field);

	return read_number(table, table->functions + at + table->field + 4 * field, 4);
}

static unsigned int version_of(uint64_t magic)
{
	switch (magic) {
	case 0xfffffffb:
		return 2;
	case 0xfffffffa:
		return 16;
	case 0xfffffff0:
	case 0xfffffff1:
		return 18;
	default:
		return 0;
	}
}

static bool read_header(struct pebs_go_table *table, const uint8_t *bytes, size_t size)
{
	unsigned int first;

	*table = (struct pebs_go_table){ .bytes = bytes, .size = size };
	table->version = version_of(read_number(table, 0, 6));
	table->word = read_number(table, 7, 1);
	/* Byte 6 is the size of the shortest instruction. */
	if (!table->version || read_number(table, 6, 1) != 1 ||
	    (table->word != 4 && table->word != 8))
		return false;
	table->nr_functions = header_word(table, 0);
	table->field = table->version < 18 ? table->word : 4;
	if (table->version == 2) {
		table->index = HEADER_SIZE + table->word;
		table->files = read_number(
			table, table->index + (2 * table->nr_functions + 1) * table->word, 4);
	} else {
		first = table->version == 16 ? 2 : 3;
		table->names = header_word(table, first);
		table->units = header_word(table, first + 1);
		table->files = header_word(table, first + 2);
		table->values = header_word(table, first + 3);
		table->functions = header_word(table, first + 4);
		table->index = table->functions;
	}
	return table->index < size &&
	       table->nr_functions < (size - table->index) / table->field / 2 &&
	       start_of(table, 0) < start_of(table, table->nr_functions);
}

/* The pointer at @address. Some linkers leave it all to a relocation. */
static uint64_t read_pointer(const struct pebs_elf *elf, uint64_t address, size_t word)
{
	GElf_Shdr header;
	Elf_Data *relocations = elf_getdata(pebs_elf_section(elf, ".rela.dyn", 0, &header), NULL);
	size_t size = 0;
	const char *file = elf_rawfile(elf->elf, &size);
	uint64_t pointer = 0;
	GElf_Rela rela;

	for (size_t i = 0; i < elf->loads.count; i++) {
		const GElf_Phdr *load = &elf->loads.at[i];
		uint64_t at = address - load->p_vaddr + load->p_offset;

		if (address - load->p_vaddr < load->p_filesz && at < size && word <= size - at)
			memcpy(&pointer, file + at, word);
	}
	for (int i = 0; !pointer && gelf_getrela(relocations, i, &rela); i++)
		if (rela.r_offset == address)
			pointer = rela.r_addend;
	return pointer;
}

/* In a program with C in it, Go's code does not start .text. From 1.26 the header does not say. */
static bool find_text(struct pebs_go_table *table, const struct pebs_elf *elf, uint64_t address)
{
	uint64_t word = table->word;
	GElf_Shdr module;

	if (table->version < 18)
		return true;
	table->text = read_pointer(elf, address + HEADER_SIZE + 2 * word, word);
	if (!table->text && pebs_elf_section(elf, ".go.module", 0, &module))
		table->text = read_pointer(elf, module.sh_addr + MODULE_TEXT * word, word);
	return table->text;
}

bool pebs_go_is_program(const struct pebs_elf *elf)
{
	GElf_Shdr header;

	return pebs_elf_section(elf, ".noptrdata", 0, &header);
}

void pebs_go_open(struct pebs_go_table *table, const struct pebs_elf *elf)
{
	/* An external linker merges the second into the third. */
	static const char *const sections[] = { ".gopclntab", ".data.rel.ro.gopclntab",
						".data.rel.ro" };

	for (size_t i = 0; i < ARRAY_SIZE(sections); i++) {
		GElf_Shdr header;
		const Elf_Data *data =
			elf_rawdata(pebs_elf_section(elf, sections[i], 0, &header), NULL);

		for (size_t at = 0; data && data->d_buf && at < data->d_size; at += 4)
			if (read_header(table, (const uint8_t *)data->d_buf + at,
					data->d_size - at) &&
			    find_text(table, elf, header.sh_addr + at))
				return;
	}
	*table = (struct pebs_go_table){ 0 };
}

int pebs_go_add_symbols(struct pebs_symtab *symbols, const struct pebs_go_table *table)
{
	int err = 0;

	for (uint64_t i = 0; !err && i < table->nr_functions; i++) {
		const char *name =
			read_string(table, table->names + field_of(table, i, FUNCTION_NAME));
		struct pebs_symtab_entry entry = {
			.start = start_of(table, i),
			.size = start_of(table, i + 1) - start_of(table, i),
			.binding = PEBS_BINDING_GLOBAL,
		};

		if (*name)
			err = pebs_symtab_add_named(symbols, entry, name, strlen(name));
	}
	return err;
}

static uint32_t take_varint(const struct pebs_go_table *table, uint64_t *at)
{
	uint32_t number = 0, byte = 0x80;

	for (unsigned int shift = 0; (byte & 0x80) && shift < 32; shift += 7) {
		byte = read_number(table, (*at)++, 1);
		number |= (byte & 0x7f) << shift;
	}
	return number;
}

/* Goes through a list of changes to a value, each with the bytes of code for which it holds. */
static int32_t value_at(const struct pebs_go_table *table, uint64_t function, uint64_t field,
			uint64_t address)
{
	uint64_t first = table->values + field_of(table, function, field), at = first;
	uint64_t end = start_of(table, function);
	uint32_t value = -1;

	while (first != table->values && end <= address) {
		bool is_first = at == first;
		uint32_t change = take_varint(table, &at);

		if (!change && !is_first)
			return -1;
		value += (change >> 1) ^ -(change & 1);
		end += take_varint(table, &at);
	}
	return value;
}

static const char *file_of(const struct pebs_go_table *table, uint64_t function, uint64_t number)
{
	if (table->version == 2)
		return read_string(table, read_number(table, table->files + 4 * number, 4));
	number += field_of(table, function, FUNCTION_UNIT);
	return read_string(table, table->files + read_number(table, table->units + 4 * number, 4));
}

int pebs_go_find_line(const struct pebs_go_table *table, struct pebs_strings *strings,
		      uint64_t address, const char **line)
{
	uint64_t function = 0;
	int32_t file, number;

	*line = NULL;
	if (address < start_of(table, 0) || address >= start_of(table, table->nr_functions))
		return 0;
	for (uint64_t count = table->nr_functions; count > 1; count -= count / 2)
		if (start_of(table, function + count / 2) <= address)
			function += count / 2;
	file = value_at(table, function, FUNCTION_FILES, address);
	number = value_at(table, function, FUNCTION_LINES, address);
	if (file < 0 || number < 0)
		return 0;
	*line = pebs_intern_format(strings, "%s:%d", basename(file_of(table, function, file)),
				   number);
	return *line ? 0 : -ENOMEM;
}
