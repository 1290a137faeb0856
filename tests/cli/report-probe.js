// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
// Added to a page by report.bats: uses the page, and replaces it with lines of "WHAT: VALUE".
/* exported click, type, drag, rows, widths */
"use strict";

const lines = [];

function see(what, value) {
	lines.push(`${what}: ${value}`);
}

function find(selector) {
	return Array.from(document.querySelectorAll(selector));
}

function textOf(element) {
	return element.textContent.replace(/\u00a0/g, " ").trim();
}

function texts(selector) {
	return find(selector).map(textOf).join("|");
}

function rows(table) {
	return find(`${table} tbody tr`)
		.map((row) => Array.from(row.cells, textOf).join(" ").trim()).join("|");
}

/** The frames of the flame graphs, each with its width in percent, in order of their names. */
function widths() {
	return find(".frames button").map((frame) =>
		`${frame.textContent} ${Math.round(parseFloat(frame.style.width))}`)
		.sort().join("|");
}

function click(selector, text) {
	find(selector).find((each) => !text || textOf(each) === text).click();
}

function type(selector, value) {
	const input = Object.assign(find(selector)[0], { value });

	for (const event of ["input", "change"])
		input.dispatchEvent(new Event(event, { bubbles: true }));
}

/** Over the first lane, between two parts of its width. */
function drag(from, to) {
	const chart = find(".lane svg")[0];
	const box = chart.getBoundingClientRect();

	for (const [event, part] of [["pointerdown", from], ["pointerup", to]])
		chart.dispatchEvent(new PointerEvent(event,
			{ bubbles: true, clientX: box.left + part * box.width }));
}

function drawn(selector) {
	return find(selector).filter((path) => path.getBoundingClientRect().width > 0).length;
}

/** Whether a name is cut off by the screen or by its table, or squeezed to a sliver. */
function isOutOfView(name) {
	const box = name.getBoundingClientRect();
	const holder = name.closest(".scroll").getBoundingClientRect();

	return box.width > 0 &&
		(box.width < 100 || box.right > Math.min(holder.right, window.innerWidth) + 1);
}

function seeAll() {
	Object.entries({
		title: document.title,
		warnings: texts(".warnings li"),
		totals: texts(".totals dd"),
		facts: texts(".facts dd"),
		verdict: texts(".verdict"),
		differing: texts(".differs .name"),
		commands: texts(".commands td.name"),
		symbols: texts(".symbols td.name"),
		lanes: texts(".lane b"),
		"drawn lanes": drawn(".lane .bars"),
		bands: texts(".band b"),
		"drawn bands": drawn(".band .heat1"),
		levels: texts(".latency tbody td:not(.spread)"),
		foreign: find("img, iframe, marquee").length,
		scripts: document.scripts.length,
		requests: performance.getEntriesByType("resource").length,
		width: window.innerWidth,
		overflow: document.documentElement.scrollWidth > window.innerWidth,
		"names out of view": find("td.name").filter(isOutOfView).length,
		background: getComputedStyle(document.body).backgroundColor,
	}).forEach(([what, value]) => see(what, value));
}

// A test's own steps are in window.steps. In a frame, the lines go to the page around it.
window.addEventListener("load", () => {
	try {
		seeAll();
		window.steps();
	} catch (error) {
		see("error", error);
	}
	window.top.document.documentElement.textContent = `\n${lines.join("\n")}\n`;
});
