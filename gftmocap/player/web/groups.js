// Mean cycles side by side or on top of each other, with their differences from a baseline exaggerated.

import { chooser, element, slider } from "./drawing.js";
import { rowAt } from "./unpack.js";

export class Groups {
  constructor(player, view) {
    Object.assign(this, { view, baseline: 0 });
    const names = view.scene.figures.map((figure) => `from ${figure.name}`);
    this.chooser = chooser("Baseline", names, (baseline) => {
      this.baseline = baseline;
      player.change({});
    });
    const range = { min: 0, max: 10, step: 0.5, value: 1 };
    const gain = slider(
      "Difference",
      range,
      (times) => `${times}×`,
      (times) => player.change({ gain: times }),
    );
    this.chooser.style.maxWidth = "38%";
    this.elements = names.length > 1 ? [element("div", { className: "row" }, gain, this.chooser)] : [];
  }

  compare(baseline) {
    this.baseline = this.chooser.selectedIndex = baseline;
  }

  cast(actors) {
    const { positions } = this.view.scene.figures[this.baseline];
    return actors.map((actor) => ({
      ...actor,
      poseAt: (frame) => {
        const own = actor.poseAt(frame);
        return rowAt(positions, frame).map((base, i) => base + this.view.gain * (own[i] - base));
      },
    }));
  }

  follow() {}
}
