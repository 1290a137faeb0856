// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
// Makes up a recording that is large along one axis, with a sample after each step.
// usage: node growth.js AXIS SIZE; it writes growth.data, and any JIT map under ./tmp.
/* eslint-env node */

const fs = require("fs");

const [MMAP2, COMM, EXIT, FORK, SAMPLE, ATTR, ROUND] = [10, 3, 4, 7, 9, 64, 68];
const [USER, EXEC] = [2, 1 << 13];
const [PARENT, BASE, STRIDE] = [9, 0x7e0000000000, 8192];

const [axis, size] = [process.argv[2], Number(process.argv[3])];
const file = fs.openSync("growth.data", "w");
const buffer = Buffer.alloc(1 << 20);
let used = 0;
let time = 0;

// Each word is a number of 64 bits, a pair of 32, or a string of up to 15 bytes in two words.
function put(type, misc, ...words) {
	const start = used;

	used += 8;
	for (const word of words) {
		if (typeof word === "string") {
			buffer.fill(0, used, used + 16).write(word, used);
			used += 16;
			continue;
		}
		const [low, high] = Array.isArray(word) ? word : [word >>> 0, Math.floor(word / 2 ** 32)];
		used = buffer.writeUInt32LE(high, buffer.writeUInt32LE(low, used));
	}
	buffer.writeUInt16LE(used - start, buffer.writeUInt16LE(misc, buffer.writeUInt32LE(type, start)));
}

function flush() {
	put(ROUND, 0);
	fs.writeSync(file, buffer, 0, used);
	used = 0;
}

function change(type, misc, task, ...words) {
	put(type, misc, ...words, task, ++time);
}

function sample(task, ip) {
	put(SAMPLE, USER, ip, task, ++time);
	if (used > buffer.length / 2)
		flush();
}

function map(pid, slot, path = "//anon", length = STRIDE / 2) {
	const task = [pid, pid];

	change(MMAP2, USER, task, task, BASE + slot * STRIDE, length, 0, 0, 0, 0, [5, 2], path);
	sample(task, BASE + slot * STRIDE);
}

function start(pid, tid) {
	change(FORK, 0, [pid, tid], [pid, PARENT], [tid, PARENT], time);
	sample([pid, tid], BASE);
}

function repeat(step) {
	for (let i = 0; i < size; i++)
		step(i);
}

const scattered = i => i * 7919 % size;
const axes = {
	"maps-up": () => repeat(i => map(PARENT, i)),
	"maps-down": () => repeat(i => map(PARENT, size - i)),
	"maps-scattered": () => repeat(i => map(PARENT, scattered(i))),
	"files": () => repeat(i => map(PARENT, size - i, `/none/${i}`)),
	"threads": () => repeat(i => start(PARENT, 10 + i)),
	// The parent has as many maps as children. These stay, and each changes one map.
	"forks": () => {
		axes["maps-down"]();
		repeat(i => {
			start(10 + i, 10 + i);
			map(10 + i, scattered(i), "/none");
		});
	},
	// These run another program, and end.
	"spawns": () => {
		axes["maps-down"]();
		repeat(i => {
			const task = [10 + i, 10 + i];

			start(...task);
			change(COMM, EXEC, task, task, "true");
			map(10 + i, 0, "/none");
			change(EXIT, 0, task, [10 + i, PARENT], [10 + i, PARENT], time);
		});
	},
	// Each line overlaps others.
	"jit-lines": () => {
		const lines = [];

		map(PARENT, 0, "//anon", 64 * size);
		repeat(i => {
			lines.push(`${(BASE + 64 * scattered(i)).toString(16)} 60 f${i}\n`);
			sample([PARENT, PARENT], BASE + 64 * i);
		});
		fs.mkdirSync("tmp", { recursive: true });
		fs.writeFileSync(`tmp/perf-${PARENT}.map`, lines.join(""));
	},
};

// perf's pipe form, with one software event whose records have an IP, a task and a time.
used = buffer.writeBigUInt64LE(16n, buffer.write("PERFILE2"));
put(ATTR, 0, [1, 128], 0, 1009, 7, 0, 1 << 18, ...Array(10).fill(0), 1);
axes[axis]();
flush();
