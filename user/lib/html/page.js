// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
// Sorts a table by the column whose heading was clicked. The rest of the page needs no script.
"use strict";

/**
 * @param {HTMLTableCellElement} cell
 * @returns {number} what "1,234" or "5.60%" stands for; 0 for an empty cell
 */
function numberIn(cell) {
	return parseFloat((cell.textContent || "").replace(/,/g, "")) || 0;
}

/**
 * Numbers start with the largest and names with the first. Another click turns the order round.
 *
 * @param {HTMLTableElement} table
 * @param {HTMLTableCellElement} heading
 */
function sortBy(table, heading) {
	const numeric = heading.classList.contains("number");
	const before = heading.getAttribute("aria-sort");
	const ascending = before ? before === "descending" : !numeric;
	const body = table.tBodies[0];
	const rows = Array.from(body.rows).sort((rowA, rowB) => {
		const a = rowA.cells[heading.cellIndex];
		const b = rowB.cells[heading.cellIndex];
		const order = numeric ?
			numberIn(a) - numberIn(b) :
			(a.textContent || "").localeCompare(b.textContent || "");

		return ascending ? order : -order;
	});

	for (const sorted of table.querySelectorAll("[aria-sort]"))
		sorted.removeAttribute("aria-sort");
	heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
	body.append(...rows);
}

for (const table of document.querySelectorAll("table")) {
	for (const heading of table.querySelectorAll("th")) {
		for (const button of heading.querySelectorAll("button"))
			button.addEventListener("click", () => sortBy(table, heading));
	}
}
