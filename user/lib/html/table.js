// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
// A table that sorts, searches and zooms, and lays out only as many rows as were scrolled to.
/* global Numbers, readSlices, sumSlices, shareOf, percent, counted, element, all */
/* exported Table */
"use strict";

const ROWS_AT_ONCE = 100;
const END_OF_NAME = 24; // characters that a long name keeps after its middle

/**
 * @typedef {object} Row
 * @property {HTMLTableRowElement} tr
 * @property {string[]} texts of its cells, for the whole recording
 * @property {string} names in lower case
 * @property {Slice[]} slices
 * @property {Sum} sum within the span
 */

/**
 * Lets a long name lose its middle until it is clicked.
 *
 * @param {HTMLElement} cell
 */
function shorten(cell) {
	const name = cell.textContent || "";
	const letters = Array.from(name);

	if (cell.firstElementChild || letters.length <= END_OF_NAME)
		return;
	const line = element("span", "short");

	line.append(element("span", "", letters.slice(0, -END_OF_NAME).join("")),
		element("span", "", letters.slice(-END_OF_NAME).join("")));
	line.addEventListener("click", () => line.classList.toggle("short"));
	cell.title = name;
	cell.replaceChildren(line);
}

class Table {
	/** @param {HTMLTableElement} table */
	constructor(table) {
		const waiting = table.querySelector("template");
		const trs = all("tr", table.tBodies[0])
			.concat(waiting ? all("tr", waiting.content) : []);

		this.table = table;
		this.scroller = /** @type {HTMLElement} */ (table.parentElement);
		this.rows = trs.map((tr) => this.readRow(/** @type {HTMLTableRowElement} */ (tr)));
		this.chosen = this.rows;
		this.isSearched = table.matches(".symbols, .differences");
		this.status = element("p", "note found");
		this.scroller.after(this.status);
		/** @type {HTMLTableCellElement | null} */
		this.sortedBy = null;
		/** @type {Choice} */
		this.choice = { span: null, query: "" };
		this.total = 0;
		this.heaviest = 0;

		for (const th of table.querySelectorAll("th"))
			th.firstElementChild?.addEventListener("click", () => this.sortBy(th));
		this.scroller.addEventListener("scroll", () => {
			const { scrollTop, clientHeight, scrollHeight } = this.scroller;

			if (scrollTop + 2 * clientHeight > scrollHeight)
				this.showMore();
		});
	}

	/**
	 * @param {HTMLTableRowElement} tr
	 * @returns {Row}
	 */
	readRow(tr) {
		const cells = Array.from(tr.cells);
		const texts = cells.map((cell) => (cell.textContent || "").replace(/\n$/, ""));
		const names = texts.filter((_, i) => /name|file/.test(cells[i].className));

		return {
			tr,
			texts,
			names: names.join(" ").toLowerCase(),
			slices: readSlices(new Numbers(tr.dataset.in || ""), this.table),
			sum: { samples: 0, weight: 0 },
		};
	}

	/**
	 * @param {Choice} choice
	 * @param {number} total the weight of the event's samples in the span
	 */
	choose(choice, total) {
		const query = this.isSearched ? choice.query : "";

		this.choice = { span: this.rows[0]?.slices.length ? choice.span : null, query };
		this.total = total;
		for (const row of this.rows)
			row.sum = sumSlices(row.slices, this.choice.span);
		this.heaviest = this.rows.reduce((most, row) => Math.max(most, row.sum.weight), 0);
		const inSpan = this.rows.filter((row) => !this.choice.span || row.sum.samples);

		this.chosen = inSpan.filter((row) => row.names.includes(query));
		this.status.textContent = query ? this.describeMatches(inSpan.length) : "";
		this.show();
	}

	/** @param {number} searched rows */
	describeMatches(searched) {
		const weight = this.chosen.reduce((sum, row) => sum + row.sum.weight, 0);
		const share = this.total ? `, with ${percent(weight / this.total)} together` : "";

		return `Found ${this.chosen.length.toLocaleString("en")} of ` +
			`${counted(searched, "symbol")}${share}.`;
	}

	/**
	 * Numbers start with the largest and names with the first. Another click reverses that.
	 *
	 * @param {HTMLTableCellElement} heading
	 */
	sortBy(heading) {
		const before = heading.getAttribute("aria-sort");
		const ascending = before ? before === "descending" : !heading.matches(".number");

		this.sortedBy?.removeAttribute("aria-sort");
		this.sortedBy = heading;
		heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
		this.show();
	}

	/** @returns {(a: Row, b: Row) => number} the ascending order of the column that sorts */
	order() {
		const column = this.sortedBy?.cellIndex || 0;
		const collator = new Intl.Collator("en", { numeric: true });
		/** @param {Row} row */
		const numberIn = (row) => parseFloat(row.texts[column].replace(/,/g, "")) || 0;

		if (this.sortedBy && !this.sortedBy.matches(".number"))
			return (a, b) => collator.compare(a.texts[column], b.texts[column]);
		if (!this.rows[0]?.slices.length || column > 1)
			return (a, b) => numberIn(a) - numberIn(b);
		if (column)
			return (a, b) => a.sum.samples - b.sum.samples;
		return (a, b) => a.sum.weight - b.sum.weight;
	}

	show() {
		const sign = this.sortedBy?.getAttribute("aria-sort") === "ascending" ? 1 : -1;
		const order = this.order();

		if (this.sortedBy || this.choice.span)
			this.chosen.sort((a, b) => sign * order(a, b));
		this.table.tBodies[0].replaceChildren();
		this.showMore();
		this.scroller.scrollTop = 0;
	}

	showMore() {
		const body = this.table.tBodies[0];
		const shown = body.rows.length;

		for (const row of this.chosen.slice(shown, shown + ROWS_AT_ONCE)) {
			if (row.slices.length)
				this.fillIn(row);
			all(".name", row.tr).forEach(shorten);
			body.append(row.tr);
		}
	}

	/** @param {Row} row */
	fillIn(row) {
		const [share, samples] = Array.from(row.tr.cells);
		const inSpan = percent(shareOf(row.sum.weight, this.total));

		share.textContent = this.choice.span ? inSpan : row.texts[0];
		share.style.setProperty("--bar", shareOf(row.sum.weight, this.heaviest).toFixed(3));
		samples.textContent = row.sum.samples.toLocaleString("en");
	}
}
