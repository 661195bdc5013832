// The live spectrum with its switches, and the body rebuilt from the modes that are on.

import { chooser, element, known, mixed, number, rgb, slider } from "./drawing.js";
import { rowAt } from "./unpack.js";

export class Spectrum {
  constructor(player, view) {
    Object.assign(this, { player, view, graph: view.scene.graphs[0] });
    const names = view.scene.graphs.map((graph) => graph.name);
    const button = (name, isOn) => element("button", { type: "button", onclick: () => this.switch(isOn) }, name);
    const count = this.graph.names.length;
    this.list = element("div", { className: "list modes" });
    this.held = element("output", { className: "held" });
    this.strongest = slider("Strongest", { min: 0, max: count, value: count }, String, (n) => {
      const order = [...this.graph.shares.keys()].sort((a, b) => this.graph.shares[b] - this.graph.shares[a]);
      this.switch((mode) => order.indexOf(mode) < n);
    });
    const amplify = slider(
      "Amplify",
      { min: 1, max: 10, value: 1 },
      (gain) => `${gain}×`,
      (gain) => player.change({ gain }),
    );
    const graphs = chooser("Graph", names, (i) => this.show(view.scene.graphs[i]));
    this.elements = [
      element(
        "div",
        { className: "row" },
        graphs,
        button("All", () => true),
        button("None", () => false),
        this.held,
      ),
      this.list,
      element("div", { className: "row" }, this.strongest, amplify),
    ];
    this.show(this.graph);
  }

  show(graph) {
    this.graph = graph;
    this.rows = graph.names.map((name, mode) => {
      const input = element("input", {
        type: "checkbox",
        onchange: () => this.switch((i) => this.rows[i].input.checked),
      });
      const bar = element("i", { className: "bar" });
      const label = element(
        "label",
        { title: name },
        input,
        bar,
        element("b", {}, mode + 1),
        element("span", { className: "name" }, name),
      );
      const share = element("span", { className: "share" }, percent(graph.shares[mode]));
      const onclick = () => {
        this.switch((i) => i === mode);
        this.player.play(true);
      };
      const alone = element("button", { type: "button", ariaLabel: `Play mode ${mode + 1} alone`, onclick }, "alone");
      return { input, bar, row: element("div", { className: "mode" }, label, share, alone) };
    });
    this.list.replaceChildren(...this.rows.map(({ row }) => row));
    this.switch(() => true);
  }

  switch(isOn) {
    this.on = [...this.rows.keys()].filter(isOn);
    this.rows.forEach(({ input }, mode) => {
      input.checked = this.on.includes(mode);
    });
    const held = this.on.reduce((sum, mode) => sum + this.graph.shares[mode], 0);
    this.held.value = this.graph.shares.at(-1) === null ? "" : `${percent(held)} of the energy`;
    for (const part of this.strongest.children) part.value = this.on.length;
    this.player.change({});
  }

  rebuilt(frame) {
    const { posture, figures } = this.view.scene;
    const moved = rowAt(figures[0].positions, frame).map((value, i) => value - posture[i]);
    const pose = moved.map((value, i) => posture[i] + 0 * value);
    for (const mode of this.on) {
      const [shape, weights] = [rowAt(this.graph.shapes, mode), rowAt(this.graph.weights ?? this.graph.shapes, mode)];
      for (let axis = 0; axis < 3; axis++) {
        const size = this.view.gain * weights.reduce((sum, weight, j) => sum + weight * moved[3 * j + axis], 0);
        for (let j = 0; j < shape.length; j++) pose[3 * j + axis] += size * shape[j];
      }
    }
    return pose;
  }

  cast([actor]) {
    const rebuilt = { ...actor, poseAt: (frame) => this.rebuilt(frame), edges: this.graph.edges };
    if (this.on.length === 1) {
      const shape = [...rowAt(this.graph.shapes, this.on[0])];
      const most = Math.max(...shape.map(Math.abs));
      rebuilt.paints = shape.map((value) =>
        mixed(rgb("still"), rgb(value > 0 ? "plus" : "minus"), Math.abs(value) / most),
      );
      rebuilt.blended = true;
    }
    return this.view.shown[1]
      ? [rebuilt, { ...actor, ghost: true, paints: actor.paints.map(() => rgb("still")) }]
      : [rebuilt];
  }

  follow() {
    const { energy } = this.graph;
    const now = rowAt(energy, (this.view.frame / Math.max(this.view.scene.frames - 1, 1)) * (energy.frames - 1));
    this.rows.forEach(({ bar }, mode) => {
      bar.style.transform = `scaleX(${known(now[mode]) ? Math.min(now[mode], 1) : 0})`;
    });
  }
}

const percent = (share) => (share === null ? "–" : `${number(100 * share, share < 0.0995 ? 1 : 0)}%`);
