// The timeline and the curves. They share a stretch of time, and each is drawn again only when that changes.

import { clamp, css, known, line, number, surface, ticks, trace, write } from "./drawing.js";
import { gestures } from "./gestures.js";

const AXIS = 17;
const LANE = 17;

// A time on the recording's clock.
export function clock({ start, unit, duration }, time, digits) {
  const value = +(start + time).toFixed(digits);
  if (unit !== "s" || start + duration < 180) return `${number(value, digits)}${unit === "s" ? " s" : unit}`;
  return `${Math.floor(value / 60)}:${(value % 60).toFixed(digits).padStart(digits ? digits + 3 : 2, "0")}`;
}

class Chart {
  constructor(box, player, margin) {
    Object.assign(this, { box, player, margin, canvas: box.firstChild, cursor: box.lastChild });
    const seek = ([x]) => player.seek(clamp(this.timeAt(x), ...player.view.stretch));
    gestures(this.canvas, {
      press: seek,
      tap: seek,
      drag: (at, [right], moving) => (moving ? player.slide(this.timeAt(0) - this.timeAt(right)) : seek(at)),
      pinch: (factor, [x]) => player.narrow(factor, this.timeAt(x)),
      hover: (at) => this.hover?.(at),
    });
  }

  timeAt(x) {
    const [from, to] = this.player.view.stretch;
    return from + ((x - this.margin) / (this.width - this.margin - 6)) * (to - from);
  }

  xOf(time) {
    const [from, to] = this.player.view.stretch;
    return this.margin + ((time - from) / (to - from)) * (this.width - this.margin - 6);
  }

  // Clears the canvas and draws the axis of time.
  begin() {
    const { pen, width, height } = surface(this.canvas);
    const { scene, stretch } = this.player.view;
    this.width = width;
    const unit = scene.unit === "s" && stretch[1] - stretch[0] > 240 ? 60 : 1;
    const [from, to] = stretch.map((time) => (time + scene.start) / unit);
    const { values, digits } = ticks(from, to, Math.max((width - this.margin) / 80, 2));
    for (const value of values) {
      const time = value * unit - scene.start;
      const x = this.xOf(time);
      line(
        pen,
        [
          [x, 0],
          [x, height - AXIS + 3],
        ],
        css("rule", 0.7),
      );
      write(
        pen,
        clock(scene, time, unit > 1 ? 0 : digits),
        x > width - 20 ? width : x,
        height - 6,
        x > width - 20 ? "right" : "center",
      );
    }
    return { pen, width, height: height - AXIS };
  }

  follow(time) {
    const x = this.xOf(time);
    this.cursor.hidden = x < this.margin - 1;
    this.cursor.style.transform = `translateX(${x}px)`;
  }
}

export class Timeline extends Chart {
  constructor(box, player) {
    super(box, player, 78);
  }

  draw() {
    const { view } = this.player;
    this.lanes = view.scene.lanes.filter((lane) => lane.figures.every((i) => view.shown[i]));
    this.box.style.height = `${Math.max(this.lanes.length, 0.5) * LANE + AXIS}px`;
    const { pen, width, height } = this.begin();
    this.lanes.forEach(({ name }, row) => {
      const short = name.length > 13 ? `${name.slice(0, 12)}…` : name;
      write(pen, short, 0, (row + 0.5) * LANE, "left", "ink");
    });
    pen.beginPath();
    pen.rect(this.margin - 1, 0, width - this.margin, height);
    pen.clip();
    this.lanes.forEach(({ marks }, row) => {
      for (const mark of marks) this.drawMark(pen, mark, row * LANE);
    });
  }

  drawMark(pen, [start, end, colour, , label], top) {
    const [left, right] = [this.xOf(start), this.xOf(end)];
    if (right < this.margin - 2 || left > this.width) return;
    pen.fillStyle = css(colour);
    if (start === end) {
      // A strike points down and a foot off points up. Where they would crowd, the stances alone show.
      if (this.timeAt(12) - this.timeAt(0) > 0.6) return;
      const [base, tip] = label === "off" ? [LANE - 2, 4] : [2, LANE - 4];
      trace(pen, [
        [left - 4, top + base],
        [left + 4, top + base],
        [left, top + tip],
      ]);
      return pen.fill();
    }
    pen.beginPath();
    pen.roundRect(left, top + 2, Math.max(right - left - 1, 1.5), LANE - 4, right - left > 8 ? 3 : 0);
    pen.fill();
    const [from, to] = [Math.max(left, this.margin), Math.min(right, this.width)];
    if (label && to - from > 12 && pen.measureText(label).width + 8 < to - from)
      write(pen, label, (from + to) / 2, top + LANE / 2 + 0.5, "center", "ink");
  }

  hover(at) {
    const near = ([start, end]) => this.xOf(start) - 4 <= at[0] && at[0] <= this.xOf(end) + 4;
    const lane = at && this.lanes?.[Math.floor(at[1] / LANE)];
    const texts = lane ? lane.marks.filter(near).map((mark) => mark[3]) : [];
    this.canvas.title = lane && at[0] < this.margin ? lane.name : texts.reverse().slice(0, 4).join("\n");
  }
}

// A curve's numbers are the `column` of its series.
export const valueAt = (series, frame, column = 0) => series.data[frame * series.width + column];

export class Plot extends Chart {
  constructor(box, player) {
    super(box, player, 40);
  }

  draw(curves) {
    const { pen, width, height } = this.begin();
    const { scene, stretch } = this.player.view;
    const first = Math.floor(stretch[0] * scene.rate);
    const last = Math.min(Math.ceil(stretch[1] * scene.rate), scene.frames - 1);
    // Where a pixel holds several frames, it shows their least and greatest, so that no peak is skipped.
    const every = Math.ceil((last - first + 1) / (2 * width));
    const extents = (series, low, high) => {
      const columns = [];
      for (let frame = first; frame <= last; frame += every) {
        let [least, most] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
        for (let i = frame; i < frame + every && i <= last; i++) {
          if (valueAt(series, i, low) < least) least = valueAt(series, i, low);
          if (valueAt(series, i, high) > most) most = valueAt(series, i, high);
        }
        columns.push([this.xOf(frame / scene.rate), ...(least <= most ? [least, most] : [Number.NaN, Number.NaN])]);
      }
      return columns;
    };
    const lines = curves.map((curve) => extents(curve.line, curve.column, curve.column));
    const bands = curves.map((curve) => (curve.band ? extents(curve.band, 0, 1) : []));
    const all = [...lines, ...bands].flat().filter((column) => known(column[1]));
    if (!all.length) return write(pen, "not shown in this stretch", (width + this.margin) / 2, height / 2, "center");
    const [least, most] = [Math.min(...all.map((column) => column[1])), Math.max(...all.map((column) => column[2]))];
    const pad = Math.max(0.08 * (most - least), curves[0].line.step * 10);
    const yOf = (value) => height * (1 - (value - least + pad) / (most - least + 2 * pad));
    const { values, digits } = ticks(least - pad, most + pad, Math.max(height / 28, 3));
    for (const value of values) {
      line(
        pen,
        [
          [this.margin, yOf(value)],
          [width - 6, yOf(value)],
        ],
        css(value ? "rule" : "still"),
      );
      write(pen, number(value, digits), this.margin - 4, clamp(yOf(value), 5, height), "right");
    }
    pen.beginPath();
    pen.rect(this.margin, 0, width - this.margin - 5, height);
    pen.clip();
    curves.forEach(({ colour }, i) => {
      for (const run of unbroken(bands[i])) {
        trace(pen, [...run.map(([x, low]) => [x, yOf(low)]), ...run.reverse().map(([x, , high]) => [x, yOf(high)])]);
        pen.fillStyle = css(colour, 0.15);
        pen.fill();
      }
    });
    curves.forEach(({ colour }, i) => {
      for (const run of unbroken(lines[i])) {
        const points = run.flatMap(([x, low, high]) => [
          [x, yOf(low)],
          [x, yOf(high)],
        ]);
        line(pen, points, css(colour, every > 1 ? 0.45 : 1), every > 1 ? 1 : 1.6);
      }
    });
  }
}

function unbroken(columns) {
  const runs = [[]];
  for (const column of columns) {
    if (known(column[1])) runs.at(-1).push(column);
    else if (runs.at(-1).length) runs.push([]);
  }
  return runs;
}
