// What stands beside the stage: the moments to jump to, and panels of curves with their readings.

import { clock, Plot, valueAt } from "./charts.js";
import { chooser, element, number, spaced } from "./drawing.js";

export function momentList(player, scene) {
  const buttons = scene.moments.map((moment) => {
    const tag = element("span", { className: "tag", hidden: !moment.tag }, moment.tag);
    tag.style.setProperty("--own", `var(--${moment.colour})`);
    const when = element("span", { className: "when" }, clock(scene, moment.time, scene.unit === "s" ? 1 : 0));
    const button = element("button", { type: "button" }, tag, moment.text, when);
    button.onclick = () => {
      for (const each of buttons) each.ariaCurrent = each === button;
      player.goTo(moment);
    };
    return button;
  });
  return buttons.length ? [element("div", { className: "list moments" }, ...buttons)] : [];
}

// The scene's own panels, and then the coordinates of the chosen point.
export function panelsOf({ scene, chosen }) {
  const name = scene.point && (chosen ?? scene.point);
  const holders = [...scene.figures.entries()].filter(([, { points }]) => points.includes(name));
  const axes = (holders.length ? scene.axes : []).map((axis, i) => {
    const curves = holders.map(([index, { name: holder, points, colours, positions }]) => {
      const at = points.indexOf(name);
      const own = { name: holders.length > 1 ? holder : "", figures: holders.length > 1 ? [index] : [] };
      return { ...own, colour: colours[at], line: positions, column: 3 * at + i };
    });
    return { name: `${spaced(name)}, ${axis}`, unit: scene.stage.unit, curves };
  });
  return [...scene.panels, ...axes];
}

export class PanelSlot {
  constructor(player, view, index) {
    Object.assign(this, { view, index });
    this.chooser = chooser(
      "Curve",
      panelsOf(view).map(() => ""),
      (chosen) => {
        this.index = chosen;
        player.change({});
      },
    );
    this.readings = element("span", { className: "readings" });
    const box = element(
      "div",
      { className: "chart" },
      element("canvas", { role: "img", ariaLabel: "Curves" }),
      element("i", { className: "cursor" }),
    );
    this.plot = new Plot(box, player);
    this.element = element(
      "div",
      { className: "panel" },
      element("div", { className: "row" }, this.chooser, this.readings),
      box,
    );
  }

  draw() {
    const panels = panelsOf(this.view);
    panels.forEach(({ name, unit }, i) => {
      this.chooser.options[i].text = unit ? `${name} (${unit})` : name;
    });
    this.chooser.selectedIndex = this.index;
    const { curves, unit } = panels[this.index];
    this.digits = unit === "°" ? 1 : unit === "m" ? 3 : 2;
    this.curves = curves.filter((curve) => curve.figures.every((i) => this.view.shown[i]));
    const outputs = this.curves.map(({ name, colour }) => {
      const output = element("output", { title: name, ariaLive: "off" });
      output.style.color = `var(--${colour})`;
      return output;
    });
    this.readings.replaceChildren(...outputs);
    this.plot.draw(this.curves);
  }

  follow(time) {
    this.plot.follow(time);
    this.curves.forEach(({ name, line, column }, i) => {
      const value = number(valueAt(line, Math.round(this.view.frame), column), this.digits);
      const named = !this.view.scene.groups && (name.length < 6 || this.plot.width > 420);
      this.readings.children[i].value = named ? `${name} ${value}` : value;
    });
  }
}
