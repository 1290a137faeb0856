// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
// Lets the reader choose a span of time, by dragging over a chart or by typing, and stretches the
// charts to it. Times are in nanoseconds since the charts' first sample.
/* global element, all */
/* exported Zoom */
"use strict";

const SHORTEST_DRAG = 4; // pixels; less is a click
const TICKS = 4;

class Zoom {
	/**
	 * @param {DOMStringMap} axes as timeline.c writes them
	 * @param {(span: Span) => void} onChange
	 */
	constructor(axes, onChange) {
		this.start = BigInt(axes.start || 0);
		this.column = Number(axes.column);
		this.left = Number(axes.left);
		this.right = this.left + this.column * Number(axes.columns);
		this.slice = Number(axes.slice);
		this.sliceLeft = Number(axes.sliceLeft);
		this.from = this.left;
		this.to = this.right;
		this.onChange = onChange;

		this.charts = Array.from(document.querySelectorAll("svg"))
			.filter((chart) => chart.closest(".lane, .band"));
		this.ticks = all(".times").map((line) => ({ line, whole: all("span", line) }));
		this.form = document.forms[0];
		this.inputs = Array.from(this.form.querySelectorAll("input"));
		this.listen();
		this.show(false);
	}

	listen() {
		this.form.hidden = false;
		this.form.addEventListener("change", () => {
			const [from, to] = this.inputs.map((input) => 1e9 * input.valueAsNumber);

			if (from < to)
				this.zoomTo(from, to);
		});
		this.form.addEventListener("reset", (event) => {
			event.preventDefault();
			this.zoomTo(this.left, this.right);
		});
		for (const chart of this.charts)
			chart.addEventListener("pointerdown", (event) => this.drag(chart, event));
		document.body.classList.add("zooms");
	}

	/**
	 * @param {SVGSVGElement} chart
	 * @param {PointerEvent} down
	 */
	drag(chart, down) {
		const box = chart.getBoundingClientRect();
		const marks = this.charts.map((each) =>
			each.appendChild(document.createElementNS(each.namespaceURI, "path")));
		/** @param {PointerEvent} event */
		const timesTo = (event) => [down.clientX, event.clientX].sort((a, b) => a - b)
			.map((x) => Math.min(Math.max((x - box.left) / box.width, 0), 1))
			.map((part) => this.from + part * (this.to - this.from));
		/** @param {PointerEvent} event */
		const move = (event) => {
			const [from, to] = timesTo(event)
				.map((time) => (time - this.left) / this.column);

			for (const mark of marks) {
				mark.setAttribute("class", "choice");
				mark.setAttribute("d", `M${from} -1V100H${to}V-1z`);
			}
		};
		/** @param {PointerEvent} event */
		const end = (event) => {
			const [from, to] = timesTo(event);
			const dragged = event.type === "pointerup" &&
				Math.abs(event.clientX - down.clientX) >= SHORTEST_DRAG;

			window.onpointermove = window.onpointerup = window.onpointercancel = null;
			marks.forEach((mark) => mark.remove());
			// The click that follows a drag must not open a band.
			chart.onclick = () => !dragged;
			if (dragged)
				this.zoomTo(from, to);
		};

		window.onpointermove = move;
		window.onpointerup = window.onpointercancel = end;
	}

	/**
	 * Widens the times to whole slices. What the form shows is rounded, hence the slack.
	 *
	 * @param {number} from
	 * @param {number} to
	 */
	zoomTo(from, to) {
		/** @param {number} time */
		const inSlices = (time) => (time - this.sliceLeft) / this.slice;
		const slices = Math.ceil(inSlices(this.right));
		const first = from <= 0 ? 0 :
			Math.min(Math.floor(inSlices(from) + 0.1), slices - 1);
		const end = Math.min(Math.max(Math.ceil(inSlices(to) - 0.1), first + 1), slices);
		const isZoomed = first > 0 || end < slices;

		this.from = Math.max(this.sliceLeft + first * this.slice, this.left);
		this.to = Math.min(this.sliceLeft + end * this.slice, this.right);
		this.show(isZoomed);
		this.onChange(isZoomed ? { first: 1 + first, last: end } : null);
	}

	/** @param {number} time to be given in seconds, with the digits that tell slices apart */
	seconds(time) {
		const digits = Math.max(Math.ceil(Math.log10(1e10 / this.slice)), 0);

		return (Math.max(time, 0) / 1e9).toFixed(digits);
	}

	/** @param {number} time to be given as the option --time takes it */
	timestamp(time) {
		const digits = String(this.start + BigInt(Math.round(time))).padStart(10, "0");

		return `${digits.slice(0, -9)}.${digits.slice(-9)}`;
	}

	/** @param {boolean} isZoomed */
	show(isZoomed) {
		const length = this.to - this.from;

		for (const chart of this.charts) {
			chart.viewBox.baseVal.x = (this.from - this.left) / this.column;
			chart.viewBox.baseVal.width = length / this.column;
		}
		for (const { line, whole } of this.ticks) {
			line.replaceChildren(...isZoomed ? [] : whole);
			for (let i = 0; isZoomed && i < TICKS; i++) {
				const time = this.from + i / TICKS * length;
				const tick = element("span", "", `${this.seconds(time)} s`);

				line.appendChild(tick).style.left = `${100 * i / TICKS}%`;
			}
		}
		this.inputs[0].value = this.seconds(this.from);
		this.inputs[1].value = this.seconds(this.to);
		all("button", this.form)[0].toggleAttribute("disabled", !isZoomed);
		all(".hint")[0].textContent = !isZoomed ? "Drag over a chart to zoom." :
			"For finer detail, make a page with " +
			`--time ${this.timestamp(this.from)},${this.timestamp(this.to - 1)}`;
		document.body.classList.toggle("zoomed", isZoomed);
	}
}
