// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* C's ways to lay out and allocate data, with the right answer for each byte that is used. */
#include <pthread.h>
#include <setjmp.h>

#include "answers.h"

#define COUNT 40

struct order {
	long id;
	double price;
	struct {
		int hour, minute;
	} time;
	char note[24];
	short sizes[4];
	struct order *next;
};

typedef struct {
	int kind;
	unsigned int is_open : 1, is_late : 1;
	union {
		long number;
		double ratio;
	};
} cell;

struct book {
	long depth;
	struct order best[2];
	struct order *bids;
};

struct message {
	long length;
	int words[];
};

struct header {
	long length, checksum;
};

struct point {
	long x, y;
};

struct pair {
	double first;
	int second[2];
};

/* Neither array of one has more elements. */
struct flagged {
	long id, quantity;
	char flag[1];
};

struct job {
	struct {
		long id;
		jmp_buf way_out;
	} context;
	long priority;
};

/* This one has. */
struct label {
	int length;
	char text[1];
};

struct series {
	long length, values[1];
};

struct halves {
	long lower[4], upper[4];
};

/* Compilers multiply by these sizes in several steps. */
struct seven {
	long first[6], last;
};

struct twenty_five {
	long first[24], last;
};

struct span {
	long from, to;
};

static struct book book OWN_PAGES;
static cell cells[COUNT] OWN_PAGES;
static struct {
	struct order *list, *mapped;
	struct message *message;
	struct header *header;
	struct point *grown, *hidden, *confused;
	long *numbers;
	struct flagged *flagged;
	struct job *job;
	struct label *label;
	struct header *cast;
	double **matrix;
	struct point *aligned, *pooled[2], *returned, *allocated;
	struct series *series;
	struct halves *halves;
	struct seven *sevens;
	struct twenty_five *twenty_fives;
	long *keys;
	double *weights;
	struct point *carved_points, *recycled[2];
	struct span *carved_spans;
	int *tallies;
	float *shares;
} data OWN_PAGES;
/* Not a constant, so that loops stay loops. */
int count = COUNT;

static inline __attribute__((always_inline)) void try_malloc(void **memory, size_t size)
{
	*memory = malloc(size);
}

static NOINLINE void *xmalloc(size_t size)
{
	void *memory;

#ifdef __OPTIMIZE__
	try_malloc(&memory, size);
#else
	memory = malloc(size);
#endif
	if (!memory)
		abort();
	return memory;
}

/* Not static, or the compiler would see through it. */
NOINLINE void *launder(void *memory, size_t size)
{
	__asm__ volatile("" : : "r"(size));
	return memory;
}

/* A wrapper with a header of its own, around another wrapper. */
static NOINLINE void *counted(size_t size)
{
	size_t *memory = xmalloc(size + sizeof(size_t));

	*memory = size;
	return launder(memset(memory + 1, 0, size), size);
}

static NOINLINE void make_bids(void)
{
	struct order *bids = (HERE, xmalloc(count * sizeof(*bids)));

	for (int i = 0; i < count; i++) {
		bids[i] = (struct order){ .id = i, .price = i };
		EXPECT(bids[i].price, "order.price");
		EXPECT(bids[i].time.minute, "order.time.minute");
		EXPECT(bids[i].sizes, "order.sizes[]");
	}
	book.bids = bids;
}

static void make_list(void)
{
	for (int i = 0; i < count; i++) {
		struct order *order = (HERE, calloc(1, sizeof(*order)));

		order->next = data.list;
		data.list = order;
		EXPECT(order->id, "order.id");
		EXPECT(order->note, "order.note[]");
		EXPECT(order->next, "order.next");
	}
}

static NOINLINE void make_arrays(void)
{
	size_t size = count * sizeof(struct order);

	data.mapped = (HERE, mmap(NULL, size, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
	for (int i = 0; i < count; i++)
		EXPECT(data.mapped[i].time.hour, "order.time.hour");
	data.grown = (HERE, realloc(calloc(1, 16), count * sizeof(struct point)));
	for (int i = 0; i < count; i++)
		EXPECT(data.grown[i].y, "point.y");
	data.hidden = (HERE, counted(count * sizeof(struct point)));
	for (int i = 0; i < count; i++)
		EXPECT(data.hidden[i].x, "point.x");
	data.message = (HERE, calloc(1, sizeof(struct message) + count * sizeof(int)));
	expect_bytes(data.message->words, count * sizeof(int), "message.words[]");
	data.numbers = (HERE, calloc(count, sizeof(long)));
	expect_bytes(data.numbers, count * sizeof(long), "long");
}

/* What looks like an array of headers is none, and what looks like a point is used as a pair. */
static NOINLINE void make_traps(void)
{
	data.header = (HERE, calloc(1 + count, sizeof(struct header)));
	EXPECT(data.header->checksum, "header.checksum");
	expect_bytes(data.header + 1, count * sizeof(struct header), "?char");
	data.confused = (HERE, calloc(1, sizeof(struct point)));
	EXPECT(data.confused->x, "?");
}

static NOINLINE void make_arrays_of_one(void)
{
	data.flagged = (HERE, calloc(count, sizeof(struct flagged)));
	for (int i = 0; i < count; i++)
		EXPECT(data.flagged[i].quantity, "flagged.quantity");
	data.job = (HERE, calloc(1, sizeof(struct job)));
	EXPECT(data.job->priority, "job.priority");
	data.label = (HERE, calloc(1, sizeof(struct label) + count));
	expect_bytes(data.label->text, count, "label.text[]");
	data.series = (HERE, calloc(1 + count, sizeof(struct series)));
	expect_bytes(data.series->values, 2 * count * sizeof(long), "?series.values[]");
}

static NOINLINE void make_indexed(void)
{
	data.halves = (HERE, calloc(1, sizeof(struct halves)));
	EXPECT(data.halves->upper, "halves.upper[]");
	data.sevens = (HERE, calloc(count, sizeof(struct seven)));
	for (int i = 0; i < count; i++)
		EXPECT(data.sevens[i].last, "seven.last");
	data.twenty_fives = (HERE, calloc(count, sizeof(struct twenty_five)));
	for (int i = 0; i < count; i++)
		EXPECT(data.twenty_fives[i].last, "twenty_five.last");
}

/* After the site's own type comes another. */
static NOINLINE void make_mixtures(void)
{
	data.cast = (HERE, calloc(1, sizeof(struct header) + sizeof(struct point)));
	EXPECT(((struct point *)(data.cast + 1))->y, "?point.y");
	data.matrix = (HERE, calloc(1, 2 * sizeof(double *) + 4 * sizeof(double)));
	for (size_t i = 0; i < 2; i++)
		data.matrix[i] = (double *)(data.matrix + 2) + 2 * i;
	EXPECT(data.matrix[1][1], "?double");
	data.keys = (HERE, calloc(count, sizeof(long) + sizeof(double)));
	data.weights = (double *)(data.keys + count);
	expect_bytes(data.weights, count * sizeof(double), "double");
}

/* The later parts are only read by the C library, whose instructions show no type. */
static NOINLINE void make_carved(void)
{
	data.carved_points = (HERE, calloc(count, sizeof(struct point) + sizeof(struct span)));
	data.carved_spans = (struct span *)(data.carved_points + count);
	for (int i = 0; i < count; i++)
		EXPECT(data.carved_points[i].x, "point.x");
	expect_bytes(data.carved_spans, count * sizeof(struct span), "?span");
	data.tallies = (HERE, calloc(COUNT, sizeof(int) + sizeof(float)));
	data.shares = (float *)(data.tallies + COUNT);
	expect_bytes(data.shares, COUNT * sizeof(float), "?float");
}

NOINLINE void *xaligned(size_t size)
{
	void *memory;

	if (posix_memalign(&memory, 64, size))
		abort();
	return memory;
}

char *pool, *pool_end;

static inline __attribute__((always_inline)) void *from_pool(size_t size)
{
	if (pool == pool_end) {
		pool = (HERE, malloc(PAGE));
		pool_end = pool + PAGE;
	}
	pool += size;
	return pool - size;
}

/* A block of these lists is a header only while it is free. */
static struct header *free_blocks[2];

NOINLINE void *from_list(void)
{
	struct header *block;

	if (!free_blocks[0])
		free_blocks[0] = (HERE, calloc(1, sizeof(*block)));
	block = free_blocks[0];
	if (block->length)
		abort();
	return block;
}

NOINLINE void fill_list(void)
{
	free_blocks[1] = (HERE, calloc(1, sizeof(struct header)));
}

static NOINLINE void make_recycled(void)
{
	data.recycled[0] = from_list();
	expect_bytes(data.recycled[0], 1, "?point.x");
	fill_list();
	data.recycled[1] = (struct point *)free_blocks[1];
	EXPECT(*data.recycled[1], "?");
}

/* Only the first read of the second block shows a type. */
static NOINLINE long read_recycled(void)
{
	long sum = *(volatile long *)&data.recycled[1]->y;

	return sum + strlen((char *)data.recycled[0]) + strlen((char *)data.recycled[1]);
}

static void *return_point(void *unused __attribute__((unused)))
{
	struct point *point = (HERE, xmalloc(sizeof(*point)));

	EXPECT(point->y, "point.y");
	return point;
}

/* Only its name is an allocator's. */
NOINLINE struct point *allocate(void)
{
	struct point *point = (HERE, calloc(1, sizeof(*point)));

	EXPECT(point->y, "point.y");
	return point;
}

static NOINLINE void make_through_wrappers(void)
{
	pthread_t thread;

	data.aligned = (HERE, xaligned(sizeof(struct point)));
	EXPECT(data.aligned->y, "point.y");
	data.allocated = allocate();
	data.pooled[0] = from_pool(sizeof(struct point));
	data.pooled[1] = from_pool(sizeof(struct point));
	EXPECT(data.pooled[1]->y, "point.y");
	pthread_create(&thread, NULL, return_point, NULL);
	pthread_join(thread, (void **)&data.returned);
}

static NOINLINE void describe_variables(void)
{
	VARIABLE(book);
	EXPECT(book.depth, "book.depth");
	EXPECT(book.best[1].price, "book.best[].price");
	VARIABLE(cells);
	for (int i = 0; i < count; i++) {
		EXPECT(cells[i].kind, "cell.kind");
		expect_bytes(&cells[i].kind + 1, 1, "cell.{is_open|is_late}");
		EXPECT(cells[i].number, "cell.{number|ratio}");
		cells[i].kind = cells[i].is_late = cells[i].is_open = count & i & 1;
		cells[i].number = i;
	}
	book.depth = book.best[1].price = count;
}

NOINLINE double read_as_pair(struct pair *pair)
{
	return pair->first;
}

static NOINLINE long sum_bids(const struct order *bids)
{
	long sum = 0;

	for (int i = 0; i < count; i++)
		sum += bids[i].price + bids[i].time.minute + bids[i].sizes[i % 4];
	return sum;
}

/* Each "- 1" becomes a part of the instruction, which then seems to start a member too early. */
NOINLINE long read_indexed(long i, long half)
{
	return data.halves->upper[half - 1] + data.series->values[2 * i - 1] + data.sevens[i].last +
	       data.twenty_fives[i].last + data.weights[i];
}

static NOINLINE long read_traps(void)
{
	long sum = data.job->priority + ((struct point *)(data.cast + 1))->y + data.matrix[1][1];

	for (int i = 0; i < count; i++)
		sum += data.flagged[i].quantity + data.label->text[i];
	for (int i = 1; i < count; i++)
		sum += read_indexed(i, 1 + i % 4);
	for (int i = 0; i < count; i++)
		sum += data.carved_points[i].x;
	sum += memchr(data.carved_spans, 1, count * sizeof(struct span)) ||
	       memchr(data.shares, 1, count * sizeof(float));
	return sum + data.allocated->y + data.aligned->y++ + data.pooled[1]->y++ +
	       data.returned->y++;
}

static long work(void)
{
	long sum = sum_bids(book.bids) + book.depth + book.best[1].price + data.header->checksum;

	for (struct order *order = data.list; order; order = order->next)
		sum += order->id + order->note[sum & 15];
	for (int i = 0; i < count; i++)
		sum += data.mapped[i].time.hour + data.grown[i].y++ + data.hidden[i].x;
	for (int i = 0; i < count; i++)
		sum += data.message->words[i] + data.numbers[i] +
		       ((char *)(data.header + 1))[8 * i];
	for (int i = 0; i < count; i++)
		sum += cells[i].kind + cells[i].is_late + cells[i].number;
	return sum + read_traps() + read_recycled() + read_as_pair((struct pair *)data.confused);
}

int main(void)
{
	make_bids();
	make_list();
	make_arrays();
	make_traps();
	make_arrays_of_one();
	make_indexed();
	make_mixtures();
	make_carved();
	make_recycled();
	make_through_wrappers();
	describe_variables();
	watch(work);
	return 0;
}
