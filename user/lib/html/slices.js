// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
// Reads the samples of a row by slices of time, as slices.c writes them.
/* exported Numbers, readSlices, sumSlices, shareOf, percent, counted, element, all */
"use strict";

/**
 * @typedef {{ samples: number, weight: number }} Sum weight is what shares go by
 * @typedef {Sum & { index: number }} Slice slice 0 has the samples without a time
 * @typedef {{ first: number, last: number } | null} Span of slices; null for the whole recording
 * @typedef {{ span: Span, query: string }} Choice what the reader has asked to see
 */

class Numbers {
	/** @param {string} text */
	constructor(text) {
		this.text = text;
		this.at = 0;
	}

	/** @returns {number} 0 past the end */
	next() {
		let number = 0;

		for (let unit = 1; this.at < this.text.length; unit *= 32) {
			const digit = this.text.charCodeAt(this.at++) - "?".charCodeAt(0);

			number += (digit % 32) * unit;
			if (digit < 32)
				break;
		}
		return number;
	}
}

/**
 * @param {Numbers} numbers
 * @param {Element} holder the element that they come from
 * @returns {Slice[]}
 */
function readSlices(numbers, holder) {
	const withPeriods = holder.closest("[data-periods]");
	const slices = [];

	for (let index = -1, step = numbers.next(); step; step = numbers.next()) {
		const samples = numbers.next();

		index += step;
		slices.push({ index, samples, weight: withPeriods ? numbers.next() : samples });
	}
	return slices;
}

/**
 * @param {Slice[]} slices
 * @param {Span} span
 * @returns {Sum}
 */
function sumSlices(slices, span) {
	const sum = { samples: 0, weight: 0 };

	for (const slice of slices) {
		if (span && (slice.index < span.first || slice.index > span.last))
			continue;
		sum.samples += slice.samples;
		sum.weight += slice.weight;
	}
	return sum;
}

/**
 * @param {number} part
 * @param {number} whole
 */
function shareOf(part, whole) {
	return whole ? part / whole : 0;
}

/** @param {number} share */
function percent(share) {
	return `${(100 * share).toFixed(2)}%`;
}

/**
 * @param {number} count
 * @param {string} noun
 */
function counted(count, noun) {
	return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * Names reach the page through this, and so stay text.
 *
 * @param {string} tag
 * @param {string} className
 * @param {string} textContent
 */
function element(tag, className, textContent = "") {
	return Object.assign(document.createElement(tag), { className, textContent });
}

/**
 * @param {string} selector
 * @param {ParentNode} parent
 */
function all(selector, parent = document) {
	return /** @type {HTMLElement[]} */ (Array.from(parent.querySelectorAll(selector)));
}
