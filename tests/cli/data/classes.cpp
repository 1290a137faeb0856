// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* C++'s ways to lay out and allocate data, with the right answer for each byte that is used. */
#include <list>
#include <memory>
#include <new>
#include <string>
#include <vector>

#include "answers.h"

namespace market
{
struct order {
	long id;
	double price;
	int size;
};
} // namespace market

struct shape {
	virtual ~shape() = default;
	virtual long area() const = 0;
	int color = 1;
};

/* Its first member lies in the padding of its base. */
struct box : shape {
	int width = 2;
	long height = 3, depth = 4;

	long area() const override
	{
		return width * depth;
	}
};

struct ticket {
	long number = 0, seat = 0;

	~ticket()
	{
		puts("");
	}
};

struct alignas(64) counter {
	long hits, misses;
};

template <typename element> struct own_allocator {
	using value_type = element;

	element *allocate(size_t number)
	{
		return static_cast<element *>(malloc(number * sizeof(element)));
	}

	void deallocate(element *memory, size_t)
	{
		free(memory);
	}
};

/* No other file can use these, so gcc folds what allocates the one with what does the other. */
namespace
{
struct point {
	long x, y;
};

struct span {
	long from, to;
};
} // namespace

int count = 40;
static struct {
	std::vector<market::order> orders, grown;
	std::vector<point> points;
	std::vector<span> spans;
	shape *shapes[40];
	ticket *tickets;
	counter *counters;
	std::unique_ptr<market::order> single;
	std::unique_ptr<shape> owned;
	std::string text;
	std::list<market::order> listed;
	std::shared_ptr<market::order> shared;
	std::vector<market::order, own_allocator<market::order>> own;
} * data;

static NOINLINE void make_vectors()
{
	HERE, data->orders.resize(count);
	for (auto &order : data->orders)
		EXPECT(order.price, "market::order.price");
	for (int i = 0; i < count; i++)
		HERE, data->grown.push_back({ i, 1.0, i });
	for (auto &order : data->grown)
		EXPECT(order.size, "market::order.size");
}

static NOINLINE void make_twins()
{
	for (int i = 0; i < count; i++)
		HERE, data->points.push_back({ i, i });
	for (auto &point : data->points)
		EXPECT(point.y, "point.y");
	for (int i = 0; i < count; i++)
		HERE, data->spans.push_back({ i, i });
	for (auto &span : data->spans)
		EXPECT(span.to, "span.to");
}

static NOINLINE void make_nodes()
{
	for (int i = 0; i < count; i++)
		HERE, data->listed.emplace_back();
	for (auto &order : data->listed)
		EXPECT(order.price, "market::order.price");
	data->shared = (HERE, std::make_shared<market::order>());
	EXPECT(data->shared->size, "market::order.size");
	HERE, data->own.resize(count);
	for (auto &order : data->own)
		EXPECT(order.id, "market::order.id");
}

static NOINLINE void make_objects()
{
	for (int i = 0; i < count; i++) {
		box *made = (HERE, new box);

		EXPECT(made->color, "box.color");
		EXPECT(made->width, "box.width");
		EXPECT(made->depth, "box.depth");
		data->shapes[i] = made;
	}
	data->tickets = (HERE, new ticket[count]);
	for (int i = 0; i < count; i++)
		EXPECT(data->tickets[i].seat, "ticket.seat");
	data->counters = (HERE, new counter[count]());
	for (int i = 0; i < count; i++)
		EXPECT(data->counters[i].misses, "counter.misses");
	data->single = (HERE, std::make_unique<market::order>());
	EXPECT(data->single->id, "market::order.id");
	data->owned = (HERE, std::make_unique<box>());
	EXPECT(data->owned->color, "box.color");
	HERE, data->text.append(count, 'x');
	expect_bytes(data->text.data(), count, "char");
}

static long work()
{
	long sum = data->single->id + (memchr(data->text.data(), 'x', count) != nullptr);

	for (const auto &order : data->orders)
		sum += order.price;
	for (size_t i = 0; i < data->grown.size(); i++)
		sum += data->grown[i].size;
	for (int i = 0; i < count; i++)
		sum += data->shapes[i]->area() + data->shapes[i]->color;
	for (int i = 0; i < count; i++)
		sum += data->tickets[i].seat + data->counters[i].misses + data->own[i].id;
	for (int i = 0; i < count; i++)
		sum += data->points[i].y + data->spans[i].to;
	for (const auto &order : data->listed)
		sum += order.price;
	return sum + data->shared->size + data->owned->color;
}

int main()
{
	/* The exception passes through the preloaded library, which must go on working. */
	try {
		printf("%p\n", operator new(size_t(count) << 55));
		return 1;
	} catch (const std::bad_alloc &) {
	}
	data = new std::remove_pointer<decltype(data)>::type();
	make_vectors();
	make_twins();
	make_nodes();
	make_objects();
	watch(work);
	return 0;
}
