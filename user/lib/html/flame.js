// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
// Draws the call stacks that flame.c writes.
/* global Numbers, readSlices, sumSlices, shareOf, percent, counted, element, all */
/* exported Flame */
"use strict";

const FRAME_HEIGHT = 20; // pixels
const NARROWEST_FRAME = 0.001; // of the graph's width
const NARROWEST_LABEL = 28; // pixels

/**
 * @typedef {object} Frame
 * @property {string} name
 * @property {string} file empty for a command, and for what stands for missing frames
 * @property {boolean} isInlined
 * @property {number} depth
 * @property {Frame | undefined} caller
 * @property {Frame[]} callees
 * @property {Slice[]} slices of the samples that end here
 * @property {Sum} sum within the span, with its callees
 */

/**
 * The frames of a file share a colour. The kernel's are blue.
 *
 * @param {Frame} frame
 */
function hueOf(frame) {
	/** @param {string} text */
	const hash = (text) => Array.from(text).reduce((sum, letter) =>
		(31 * sum + letter.charCodeAt(0)) % 9973, 0);
	const hues = [24, 42, 4, 85, 150, 330];
	const isKernel = /^\[(kernel|[\w-]+\]$)/.test(frame.file) &&
		!/^\[(unknown|vdso|anon|heap|stack)/.test(frame.file);

	return (isKernel ? 205 : hues[hash(frame.file) % hues.length]) + hash(frame.name) % 10;
}

class Flame {
	/** @param {HTMLElement} figure */
	constructor(figure) {
		const names = all("p", figure.getElementsByTagName("template")[0].content);

		this.graph = all(".frames", figure)[0];
		this.status = element("p", "note pointed");
		this.graph.after(this.status);
		/** @type {Frame[]} callers before their callees */
		this.frames = [];
		this.read(names);
		this.widest = this.frames[0];
		this.query = "";
		this.width = 0;
		this.graph.addEventListener("pointerleave", () => this.describeMatches());
	}

	/** @param {HTMLElement[]} names */
	read(names) {
		const numbers = new Numbers(this.graph.dataset.frames || "");
		/** @type {Frame[]} */
		const stack = [];

		while (numbers.at < numbers.text.length) {
			const depth = numbers.next();
			const name = names[numbers.next()];

			stack[depth] = {
				name: (name.textContent || "").replace(/\n$/, ""),
				file: name.title,
				isInlined: name.className === "inlined",
				depth,
				caller: stack[depth - 1],
				callees: [],
				slices: readSlices(numbers, this.graph),
				sum: { samples: 0, weight: 0 },
			};
			stack[depth - 1]?.callees.push(stack[depth]);
			this.frames.push(stack[depth]);
		}
	}

	/** @param {Choice} choice */
	choose(choice) {
		for (const frame of this.frames)
			frame.sum = sumSlices(frame.slices, choice.span);
		for (const { caller, sum } of this.frames.slice().reverse()) {
			if (caller) {
				caller.sum.samples += sum.samples;
				caller.sum.weight += sum.weight;
			}
		}
		this.query = choice.query;
		this.draw(this.widest.sum.weight ? this.widest : this.frames[0]);
	}

	/** @param {Frame} frame */
	matches(frame) {
		const names = `${frame.name} ${frame.file}`.toLowerCase();

		return this.query !== "" && frame.depth > 0 && names.includes(this.query);
	}

	/** @param {number} weight */
	percentOf(weight) {
		return percent(shareOf(weight, this.frames[0].sum.weight));
	}

	/** A stack counts once, however many of its frames match. */
	describeMatches() {
		let weight = 0;

		for (const waiting = [this.frames[0]]; this.query && waiting.length;) {
			const frame = /** @type {Frame} */ (waiting.pop());

			if (this.matches(frame))
				weight += frame.sum.weight;
			else
				frame.callees.forEach((callee) => waiting.push(callee));
		}
		this.status.textContent = this.query &&
			`Stacks with a match: ${this.percentOf(weight)}`;
	}

	/** @param {Frame} widest the frame that gets the whole width */
	draw(widest) {
		const waiting = [{ frame: widest, left: 0 }];
		let deepest = 0;

		this.widest = widest;
		this.width = this.graph.clientWidth;
		this.graph.replaceChildren();
		for (let caller = widest.caller; caller; caller = caller.caller)
			this.drawFrame(caller, 0, 1).classList.add("caller");
		for (let next = waiting.pop(); next; next = waiting.pop()) {
			const width = shareOf(next.frame.sum.weight, widest.sum.weight);
			let left = next.left;

			if (width < NARROWEST_FRAME)
				continue;
			this.drawFrame(next.frame, left, width);
			deepest = Math.max(deepest, next.frame.depth);
			next.frame.callees.sort((a, b) => b.sum.weight - a.sum.weight);
			for (const frame of next.frame.callees) {
				waiting.push({ frame, left });
				left += frame.sum.weight / widest.sum.weight;
			}
		}
		this.graph.style.height = `${(deepest + 1) * FRAME_HEIGHT}px`;
		this.graph.classList.toggle("searching", this.query !== "");
		this.describeMatches();
	}

	/**
	 * @param {Frame} frame
	 * @param {number} left
	 * @param {number} width both as parts of the graph's width
	 */
	drawFrame(frame, left, width) {
		const button = element("button", frame.file ? "" : "plain", frame.name);
		const place = frame.file && ` (${frame.isInlined ? "inlined, " : ""}${frame.file})`;

		button.classList.toggle("narrow", width * this.width < NARROWEST_LABEL);
		button.classList.toggle("inlined", frame.isInlined);
		button.classList.toggle("found", this.matches(frame));
		button.style.cssText = `left:${100 * left}%; width:${100 * width}%; ` +
			`top:${frame.depth * FRAME_HEIGHT}px; --hue:${hueOf(frame)}`;
		button.title = `${this.percentOf(frame.sum.weight)}, ` +
			`${counted(frame.sum.samples, "sample")}: ${frame.name}${place}`;
		button.addEventListener("pointerenter", () => {
			this.status.textContent = button.title;
		});
		button.addEventListener("click", () => {
			this.draw(frame);
			this.status.textContent = button.title;
		});
		this.graph.append(button);
		return button;
	}
}
