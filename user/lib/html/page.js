// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
// Makes the tables and flame graphs follow the search and the zoom.
/* global Numbers, readSlices, sumSlices, counted, all, Table, Flame, Zoom */
"use strict";

/**
 * @param {HTMLElement} section
 * @returns {(choice: Choice) => void} what shows a choice in it
 */
function follow(section) {
	const slices = readSlices(new Numbers(section.dataset.in || ""), section);
	const hasTimes = slices.some((slice) => slice.index);
	const tables = Array.from(section.querySelectorAll("table"), (table) => new Table(table));
	const flames = all(".flame", section).map((figure) => new Flame(figure));
	const [heading] = all("h2 .total", section);
	const whole = heading?.textContent;

	return (choice) => {
		const ours = { ...choice, span: hasTimes ? choice.span : null };
		const total = sumSlices(slices, ours.span);
		const inSpan = `${counted(total.samples, "sample")} in this span of time`;

		if (heading)
			heading.textContent = ours.span ? inSpan : whole;
		tables.forEach((table) => table.choose(ours, total.weight));
		flames.forEach((flame) => flame.choose(ours));
	};
}

function start() {
	const followers = all("section").map(follow);
	const search = document.getElementsByTagName("input")[0];
	const axes = document.getElementById("axes");
	/** @type {Span} */
	let span = null;
	const update = () => {
		const choice = { span, query: search.value.trim().toLowerCase() };

		followers.forEach((follower) => follower(choice));
	};

	search.addEventListener("input", update);
	for (const table of all(".libraries")) {
		table.addEventListener("click", ({ target }) => {
			const cell = target instanceof Element ? target.closest("td.name") : null;
			const name = cell?.textContent?.trim();

			if (name) {
				search.value = search.value === name ? "" : name;
				update();
			}
		});
	}
	if (axes) {
		new Zoom(axes.dataset, (chosen) => {
			span = chosen;
			update();
		});
	}
	all("nav")[0].hidden = false;
	update();
}

start();
