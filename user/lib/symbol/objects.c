// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * A variable has the type that it was declared with. For other memory there are two witnesses: the
 * site that allocated it, and the instruction that was sampled. Where they disagree, it has none.
 */
#include <search.h>
#include <stdlib.h>

#include "record/stream.h"
#include "symbol/data.h"
#include "symbol/lookup.h"
#include "symbol/objects.h"

#define WRITES BIT(8) /* beside the width of an access */

struct live {
	uint32_t pid;
	struct pebs_allocation allocation;
	struct pebs_site *site; /* once asked for */
};

/* Those that overlap are equal. */
static int compare_live(const void *a, const void *b)
{
	const struct live *x = a, *y = b;

	if (x->pid != y->pid)
		return pebs_compare_numbers(x->pid, y->pid);
	return (x->allocation.start >= y->allocation.start + y->allocation.size) -
	       (y->allocation.start >= x->allocation.start + x->allocation.size);
}

static void forget_allocations(struct pebs_objects *objects)
{
	tdestroy(objects->allocations, free);
	objects->allocations = NULL;
	objects->end = 0;
	objects->nr_removals++;
}

int pebs_objects_change(struct pebs_objects *objects, const struct pebs_side *side)
{
	struct live *live = calloc(1, sizeof(*live)), **found;

	if (!live)
		return pebs_no_memory();
	live->pid = side->pid;
	if (!pebs_allocation_unwrap(&live->allocation, side)) {
		free(live);
		return 0;
	}
	/* This holds after each round of the capture. */
	if (side->sample_id.time >= objects->until)
		forget_allocations(objects);
	objects->until = MAX(objects->until, live->allocation.until);
	objects->end = MAX(objects->end, live->allocation.start + live->allocation.size);
	while ((found = tsearch(live, &objects->allocations, compare_live)) && *found != live) {
		struct live *old = *found;

		tdelete(old, &objects->allocations, compare_live);
		free(old);
		objects->nr_removals++;
	}
	if (found)
		return 0;
	free(live);
	return pebs_no_memory();
}

static struct live *find_live(struct pebs_objects *objects, const struct pebs_sample *sample)
{
	struct pebs_answer *known =
		pebs_recent_ask(&objects->holders, sample->pid, sample->addr / CACHE_LINE_BYTES,
				objects->nr_removals);
	struct live key, **found, *live = (struct live *)known->value;

	if (!live || sample->addr - live->allocation.start >= live->allocation.size) {
		key.pid = sample->pid;
		key.allocation.start = sample->addr;
		key.allocation.size = 1;
		found = tfind(&key, &objects->allocations, compare_live);
		if (!found)
			return NULL;
		known->value = live = *found;
	}
	return sample->time <= live->allocation.until ? live : NULL;
}

/* Otherwise the IP is that of some later instruction. */
static bool has_exact_ip(const struct pebs_stream *stream, const struct pebs_sample *sample)
{
	const struct perf_event_attr *attr = &stream->events.at[sample->event]->attr;

	if (attr->type != PERF_TYPE_SOFTWARE)
		return sample->misc & PERF_RECORD_MISC_EXACT_IP;
	return attr->config == PERF_COUNT_SW_PAGE_FAULTS ||
	       attr->config == PERF_COUNT_SW_PAGE_FAULTS_MIN ||
	       attr->config == PERF_COUNT_SW_PAGE_FAULTS_MAJ;
}

/* Whether the instruction at its IP, which is in @map or in none, has touched its address. */
static bool is_by_instruction(const struct pebs_machine *machine, const struct pebs_map *map,
			      const struct pebs_sample *sample)
{
	/* A page fault may also be for the instruction itself. */
	return map && has_exact_ip(machine->dsos.stream, sample) &&
	       sample->addr - map->start >= map->end - map->start;
}

static int read_instruction(struct pebs_objects *objects, struct pebs_machine *machine,
			    const struct pebs_map *map, uint64_t ip, const void **access)
{
	static const struct pebs_access unknown;
	struct pebs_typed_code *code;
	uint64_t address;
	int err = pebs_typed_code_get(&objects->sites.code, &machine->dsos, map->dso, &code);

	if (err)
		return err;
	if (code && pebs_lookup_address(map->dso, ip + map->to_offset, &address))
		*access = pebs_typed_code_access(code, address);
	else
		*access = &unknown;
	return *access ? 0 : -ENOMEM;
}

static int ask_instruction(struct pebs_objects *objects, struct pebs_machine *machine,
			   const struct pebs_task *task, const struct pebs_sample *sample,
			   struct pebs_access *access)
{
	struct pebs_answer *known = pebs_recent_ask(
		&objects->instructions, (uintptr_t)task->process, sample->ip, machine->nr_changes);
	const struct pebs_map *map =
		known->more ?: pebs_maps_find(&task->process->maps, sample->ip);
	int err;

	if (!is_by_instruction(machine, map, sample))
		return 0;
	known->more = map;
	err = known->value ? 0 : read_instruction(objects, machine, map, sample->ip, &known->value);
	if (!err)
		*access = *(const struct pebs_access *)known->value;
	return err;
}

/* A size of 0 is unknown. */
static int read_operand(struct pebs_dsos *dsos, const struct pebs_map *map, uint64_t ip,
			struct pebs_memory_operand *operand)
{
	struct pebs_instruction instruction;
	const uint8_t *code;
	size_t size;
	int err = pebs_lookup_code(dsos, map->dso, ip + map->to_offset, &code, &size);

	*operand = (struct pebs_memory_operand){ 0 };
	if (size && map->dso->image->machine == EM_X86_64 &&
	    pebs_instruction_decode(&instruction, code, size, ip))
		*operand = instruction.memory;
	return err;
}

int pebs_objects_width(struct pebs_objects *objects, struct pebs_machine *machine,
		       const struct pebs_task *task, const struct pebs_sample *sample)
{
	struct pebs_answer *known = pebs_recent_ask(&objects->widths, (uintptr_t)task->process,
						    sample->ip, machine->nr_changes);
	const struct pebs_map *map =
		known->more ?: pebs_maps_find(&task->process->maps, sample->ip);
	struct pebs_memory_operand operand;
	uint64_t width;

	if (!is_by_instruction(machine, map, sample))
		return 0;
	if (!known->more) {
		if (read_operand(&machine->dsos, map, sample->ip, &operand))
			return -ENOMEM;
		known->number = operand.size | (operand.is_written ? WRITES : 0);
		known->more = map;
	}
	/* Only a load takes along what is not used. */
	width = known->number & ~WRITES;
	if (known->number & WRITES)
		return width;
	if (objects->object_end > sample->addr)
		width = MIN(width, objects->object_end - sample->addr);
	return objects->spot.type ? pebs_spot_trim(objects->spot, width) : width;
}

/* Where the site's type puts @address. *@is_sure is false if that takes a header for an element. */
static struct pebs_spot ask_site(const struct live *live, uint64_t address, bool *is_sure)
{
	const struct pebs_site *site = live->site;
	const struct pebs_type *type = site->type;
	uint64_t offset = address - live->allocation.start - site->header;
	uint64_t size = live->allocation.size - site->header;
	const struct pebs_spot none = { 0 };

	*is_sure = true;
	if (!type || site->header > live->allocation.size || offset >= size ||
	    (site->is_header_assumed && size % type->size))
		return none;
	if (offset < type->size || (type->is_flexible && !type->is_doubtful))
		return (struct pebs_spot){ type, offset };
	if (size % type->size || site->is_carved ||
	    (live->allocation.allocator == PEBS_BY_NEW && !site->is_array))
		return type->is_flexible ? (struct pebs_spot){ type, offset } : none;
	*is_sure = site->is_array || type->kind != PEBS_TYPE_RECORD;
	return (struct pebs_spot){ type, offset % type->size };
}

static bool is_in_bytes(struct pebs_spot spot)
{
	struct pebs_spot leaf = pebs_spot_leaf(spot);

	/* The storage of a container's node is a union of bytes and something to align them. */
	for (size_t i = 0; leaf.type->is_union && i < leaf.type->members.count; i++)
		if (leaf.type->members.at[i].type->element &&
		    pebs_type_is_bytes(leaf.type->members.at[i].type))
			return true;
	return pebs_type_is_bytes(leaf.type);
}

/* What the instruction shows by itself, if that fits in the allocation. */
static struct pebs_spot believe(const struct live *live, uint64_t address,
				struct pebs_access access)
{
	if (access.certainty < PEBS_IN_ARRAY ||
	    (live && access.certainty == PEBS_EXACT &&
	     access.spot.offset > address - live->allocation.start))
		return (struct pebs_spot){ 0 };
	return pebs_spot_unwrap(access.spot);
}

/* One pointer into the memory might be a pool's, and a fixed way past an object a cast. */
static bool shows_array_of(struct pebs_access access, const struct pebs_type *type)
{
	if (access.certainty != PEBS_IN_ARRAY || access.spot.type->name != type->name)
		return false;
	return !type->is_flexible ||
	       access.spot.offset < type->members.at[type->members.count - 1].offset;
}

/* As where the numbers of a matrix follow the pointers to its rows. */
static bool is_other_scalar(struct pebs_access access, struct pebs_spot declared)
{
	return access.certainty == PEBS_PAST_OBJECT &&
	       access.spot.type->kind <= PEBS_TYPE_POINTER &&
	       declared.type->kind <= PEBS_TYPE_POINTER && !pebs_type_is_bytes(declared.type);
}

/* The memory is used as several types, so from now on the site's alone counts for nothing. */
static struct pebs_spot dispute(struct pebs_site *site, struct pebs_spot spot)
{
	site->is_disputed = true;
	return spot;
}

static struct pebs_spot weigh(const struct live *live, uint64_t address, struct pebs_access access)
{
	struct pebs_spot shown = believe(live, address, access), none = { 0 };
	bool is_sure;
	struct pebs_spot declared = ask_site(live, address, &is_sure);
	struct pebs_site *site = live->site;

	if (!declared.type)
		return shown;
	/* A block may also be carved elsewhere than at its site, which shows the first part. */
	if (shown.type && pebs_type_is_number(declared.type) && pebs_type_is_number(shown.type) &&
	    declared.type->size == shown.type->size)
		return declared.type->name == shown.type->name ? shown : dispute(site, shown);
	if (access.certainty && pebs_spot_holds(declared, access.spot)) {
		site->is_array |= !is_sure && shows_array_of(access, declared.type);
		if (is_sure || site->is_array)
			return pebs_spot_unwrap(declared);
	} else if (is_other_scalar(access, declared)) {
		return none;
	}
	if (!is_sure)
		return shown;
	declared = pebs_spot_unwrap(declared);
	if (!shown.type || pebs_type_is_bytes(shown.type))
		return site->is_disputed ? shown : declared;
	if (pebs_spot_holds(declared, shown))
		return declared;
	return is_in_bytes(declared) || pebs_spot_holds(shown, declared) ? shown :
									   dispute(site, none);
}

/* Returns 1 if the address is in a file's own data, else 0 or an error. */
static int name_variable(struct pebs_objects *objects, struct pebs_machine *machine,
			 const struct pebs_task *task, uint64_t address, struct pebs_names *names)
{
	struct pebs_typed_code *code;
	uint64_t file_address;
	struct pebs_dso *dso;
	int result = pebs_data_locate(machine, task, address, &dso, &file_address);

	if (result <= 0)
		return result;
	result = pebs_typed_code_get(&objects->sites.code, &machine->dsos, dso, &code);
	if (result || !code)
		return result ?: 1;
	objects->spot = pebs_catalog_global(&code->program.catalog, file_address);
	if (objects->spot.type) {
		names->object_start = address - objects->spot.offset;
		names->object_size = objects->spot.type->size;
	}
	return code->program.catalog.err ?: 1;
}

static int find_spot(struct pebs_objects *objects, struct pebs_machine *machine,
		     const struct pebs_task *task, const struct pebs_sample *sample,
		     struct pebs_names *names)
{
	struct live *live = sample->addr < objects->end ? find_live(objects, sample) : NULL;
	struct pebs_access access = { 0 };
	int result = live ? 0 : name_variable(objects, machine, task, sample->addr, names);

	result = result ?: ask_instruction(objects, machine, task, sample, &access);
	if (result)
		return MIN(result, 0);
	if (!live) {
		objects->spot = believe(NULL, sample->addr, access);
		return 0;
	}
	if (!live->site)
		result = pebs_sites_find(&objects->sites, &machine->dsos, &task->process->maps,
					 &live->allocation, &live->site);
	if (result || !live->site)
		return result;
	names->site = live->site->name;
	names->object_start = live->allocation.start;
	names->object_size = live->allocation.size;
	objects->spot = weigh(live, sample->addr, access);
	return 0;
}

/* Kept for each spot. Its @more is set where the width of an access could change it. */
static struct pebs_answer *spell(struct pebs_objects *objects, struct pebs_strings *strings,
				 uint64_t width)
{
	struct pebs_spot spot = objects->spot;
	struct pebs_answer *known = pebs_recent_ask(&objects->spellings, (uintptr_t)spot.type,
						    spot.offset | width << 56, 0);

	if (!known->value) {
		known->value = pebs_spot_spell(spot, width, strings);
		known->more = pebs_spot_is_before_bits(spot) ? known : NULL;
	}
	return known;
}

int pebs_objects_name(struct pebs_objects *objects, struct pebs_machine *machine,
		      const struct pebs_task *task, const struct pebs_sample *sample,
		      struct pebs_names *names)
{
	struct pebs_spot *spot = &objects->spot;
	struct pebs_answer *spelling;
	int err, width;

	spot->type = NULL;
	objects->object_end = 0;
	if (!sample->addr || sample->addr >= PEBS_UPPER_HALF)
		return 0;
	err = find_spot(objects, machine, task, sample, names);
	objects->object_end = names->object_start + names->object_size;
	if (err || !spot->type)
		return err;
	while (spot->type->element)
		pebs_spot_descend(spot);
	names->type = spot->type->name;
	spelling = spell(objects, &machine->strings, 1);
	width = spelling->more ? pebs_objects_width(objects, machine, task, sample) : 1;
	if (width < 0)
		return width;
	if (width > 1)
		spelling = spell(objects, &machine->strings, width);
	names->field = spelling->value;
	return names->field ? 0 : -ENOMEM;
}

void pebs_objects_destroy(struct pebs_objects *objects)
{
	forget_allocations(objects);
	pebs_sites_destroy(&objects->sites);
}
