// One player: its tabs, its clock and its controls. A `view` is a scene and all that the user has set in it.

import { Camera } from "./camera.js";
import { clock, Timeline } from "./charts.js";
import { checkbox, clamp, known, rgb } from "./drawing.js";
import { gestures } from "./gestures.js";
import { Groups } from "./groups.js";
import { Spectrum } from "./modes.js";
import { momentList, PanelSlot, panelsOf } from "./sidebar.js";
import { drawStage, heat } from "./stage.js";
import { rowAt, unpack } from "./unpack.js";

const FIRST_STRETCH_S = 15; // of a recording that is over three times as long
const ICONS = { play: "M8 5v14l11-7z", pause: "M7 5h4v14H7zm6 0h4v14h-4z" };
const KEYS = {
  " ": "play",
  ArrowLeft: "back",
  ArrowRight: "forward",
  Home: "start",
  End: "end",
  "[": "previous",
  "]": "next",
  a: "left",
  d: "right",
  w: "up",
  s: "down",
  "+": "nearer",
  "=": "nearer",
  "-": "further",
  0: "reset",
  f: "fullscreen",
};

class Player {
  constructor(root) {
    Object.assign(this, { root, views: [], playing: false, drawn: [] });
    this.find = (selector) => root.querySelector(selector);
    this.tabs = [...root.querySelectorAll("[role=tab]")];
    this.canvas = this.find(".stage canvas");
    this.timeline = new Timeline(this.find(".timeline"), this);
    this.ready = this.open(0).then(() => this.listen());
  }

  listen() {
    this.tabs.forEach((tab, i) => {
      tab.onclick = () => this.open(i);
    });
    for (const button of this.root.querySelectorAll("[data-do]")) button.onclick = () => this.act(button.dataset.do, 1);
    this.find("[data-do=fullscreen]").hidden = !document.fullscreenEnabled;
    this.find(".scrubber").oninput = ({ target }) => this.seek(target.valueAsNumber / this.view.scene.rate);
    this.root.onkeydown = (event) => {
      const action = KEYS[event.key.length > 1 ? event.key : event.key.toLowerCase()];
      const own = event.key === " " ? "button, summary, [type=checkbox], select" : "select, .sidebar [type=range]";
      if (!action || event.ctrlKey || event.metaKey || event.target.matches(own)) return;
      event.preventDefault();
      this.act(action, event.shiftKey ? 10 : 1);
    };
    // A control that was clicked hands the keys back, so that the space bar plays and does not click it again.
    this.root.onclick = (event) =>
      event.detail && event.target.closest("button, label") && this.root.focus({ preventScroll: true });
    const pointAt = (at) => {
      const away = ({ x, y, radius }) => Math.hypot(x - at[0], y - at[1]) - radius / 2;
      return at && this.drawn.filter((point) => away(point) < 14).sort((a, b) => away(a) - away(b))[0]?.name;
    };
    gestures(this.canvas, {
      drag: (_, by, moving) => this.paint(this.view.camera.drag(by, moving)),
      pinch: (factor) => this.paint(this.view.camera.magnify(factor)),
      hover: (at) =>
        pointAt(at) !== this.view.pointed && this.paint(Object.assign(this.view, { pointed: pointAt(at) })),
      tap: (at) => this.change({ chosen: pointAt(at), ringed: [] }),
    });
    new ResizeObserver(() => this.change({})).observe(this.find(".layout"));
  }

  async open(index) {
    this.wanted = index;
    this.views[index] ??= unpack(this.root.querySelectorAll("script")[index].textContent).then(viewOf);
    const view = await this.views[index];
    if (this.wanted !== index) return;
    const before = this.view;
    const { scene } = view;
    this.view = view;
    view.controls ??= this.furnish(view);
    this.tabs.forEach((tab, i) => {
      tab.ariaSelected = i === index;
      this.root.querySelectorAll(".notes")[i].hidden = i !== index;
    });
    this.find(".sidebar").replaceChildren(...view.controls);
    this.find(".turns").hidden = scene.stage.flat;
    this.find(".scrubber").max = scene.frames - 1;
    this.showLayers();
    const same = before?.scene.unit === scene.unit;
    this.moveTo(same ? before.scene.start + before.frame / before.scene.rate - scene.start : view.frame / scene.rate);
    this.change({});
  }

  furnish(view) {
    const { scene } = view;
    view.tool = scene.graphs.length ? new Spectrum(this, view) : scene.groups ? new Groups(this, view) : null;
    const count = Math.min(panelsOf(view).length, scene.moments.length ? 2 : 3);
    view.slots = Array.from({ length: count }, (_, i) => new PanelSlot(this, view, i));
    return [...(view.tool?.elements ?? []), ...momentList(this, scene), ...view.slots.map((slot) => slot.element)];
  }

  showLayers() {
    const { scene, shown } = this.view;
    const layer = (name, i, colour) =>
      checkbox(name, shown[i], (on) => this.change({ shown: Object.assign(shown, { [i]: on }) }), colour);
    const option = (name, key) => checkbox(name, this.view[key], (on) => this.change({ [key]: on }), "middle");
    const several = scene.figures.length > 1;
    this.find(".layers").replaceChildren(
      ...(several ? scene.figures.map(({ name, colours }, i) => layer(name, i, colours[0])) : []),
      ...(scene.graphs.length ? [layer("Whole body", 1, "middle")] : []),
      ...(several && (scene.groups || scene.scale) ? [option("Side by side", "apart")] : [option("Names", "names")]),
      option("Trails", "trails"),
    );
  }

  act(action, size) {
    const { camera, scene, frame } = this.view;
    const time = frame / scene.rate;
    const heading = rowAt(scene.stage.path, frame)[4];
    const marks = () => this.timeline.lanes.flatMap((lane) => lane.marks.map(([start]) => start));
    const away = (start) => Math.round(start * scene.rate) - Math.round(frame);
    const actions = {
      play: () => this.play(!this.playing),
      back: () => this.seek(time - size / scene.rate),
      forward: () => this.seek(time + size / scene.rate),
      start: () => this.seek(0),
      end: () => this.seek(scene.duration),
      previous: () => this.seek(marks().reduce((best, start) => (away(start) < 0 ? Math.max(best, start) : best), 0)),
      next: () =>
        this.seek(marks().reduce((best, start) => (away(start) > 0 ? Math.min(best, start) : best), scene.duration)),
      left: () => camera.drag([-15, 0]),
      right: () => camera.drag([15, 0]),
      up: () => camera.drag([0, -15]),
      down: () => camera.drag([0, 15]),
      nearer: () => camera.magnify(1.2),
      further: () => camera.magnify(1 / 1.2),
      front: () => camera.look(heading, 0.05),
      side: () => camera.look(heading + (Math.sin(camera.yaw - heading) < -0.999 ? 1 : -1) * (Math.PI / 2), 0.05),
      top: () => camera.look(heading - Math.PI / 2, Math.PI / 2),
      reset: () => camera.reset(),
      wider: () => this.narrow(0.5, time),
      narrower: () => this.narrow(2, time),
      fullscreen: () =>
        document.fullscreenElement
          ? document.exitFullscreen()
          : document.fullscreenEnabled && this.root.requestFullscreen(),
    };
    this.paint(actions[action]());
  }

  play(playing) {
    Object.assign(this, { playing, lastTick: null });
    const button = this.find("[data-do=play]");
    button.ariaLabel = button.title = `${playing ? "Pause" : "Play"} (space)`;
    button.querySelector("path").setAttribute("d", playing ? ICONS.pause : ICONS.play);
    if (!playing) this.view.frame = Math.round(this.view.frame);
    this.paint();
  }

  seek(time) {
    this.play(false);
    this.moveTo(time);
  }

  // The stretch that the charts show turns its page when the cursor leaves it.
  moveTo(time) {
    const { view } = this;
    const frame = clamp(time * view.scene.rate, 0, view.scene.frames - 1);
    view.frame = this.playing ? frame : Math.round(frame);
    const [from, to] = view.stretch;
    const now = frame / view.scene.rate;
    if (now < from || now > to + 1e-9) this.slide(now - from - (to - from) * (this.playing ? 0.05 : 0.5));
  }

  slide(by, span = this.view.stretch[1] - this.view.stretch[0]) {
    const from = clamp(this.view.stretch[0] + by, 0, this.view.scene.duration - span);
    this.change({ stretch: [from, from + span] });
  }

  narrow(factor, around) {
    const { scene, stretch } = this.view;
    const span = clamp((stretch[1] - stretch[0]) / factor, 10 / scene.rate, scene.duration);
    this.slide((around - stretch[0]) * (1 - span / (stretch[1] - stretch[0])), span);
  }

  goTo({ time, points, panel, figures }) {
    const { view } = this;
    const index = view.scene.panels.findIndex(({ name }) => name === panel);
    if (index >= 0 && !view.slots.some((slot) => slot.index === index)) view.slots[0].index = index;
    if (figures.length) {
      view.shown = view.shown.map((_, i) => figures.includes(i));
      view.tool.compare(figures[0]);
      this.showLayers();
    }
    this.seek(time);
    this.change({ ringed: points });
  }

  // Sets something that the charts may depend on.
  change(settings) {
    Object.assign(this.view, settings);
    this.stale = true;
    this.paint();
  }

  paint() {
    this.request ??= requestAnimationFrame((now) => this.tick(now));
  }

  tick(now) {
    const { view } = this;
    const { scene } = view;
    if (this.playing) {
      const passed = Math.min((now - (this.lastTick ?? now)) / 1000, 0.25) * this.find(".speed").value * scene.pace;
      this.lastTick = now;
      this.moveTo((view.frame / scene.rate + passed) % scene.duration);
    }
    this.request = null;
    if (!this.canvas.clientWidth) return;
    if (this.stale) for (const chart of [this.timeline, ...view.slots]) chart.draw();
    this.stale = false;
    const time = view.frame / scene.rate;
    this.drawn = drawStage(this.canvas, view, this.actors());
    for (const follower of [this.timeline, ...view.slots, view.tool]) follower?.follow(time);
    this.find(".scrubber").value = Math.round(view.frame);
    this.find(".clock").value = this.find(".scrubber").ariaValueText = clock(
      scene,
      time,
      scene.unit !== "s" ? 0 : scene.rate > 100 ? 3 : 2,
    );
    if (this.playing) this.paint();
  }

  actors() {
    const { scene, frame, shown, tool, apart } = this.view;
    const actors = scene.figures.flatMap((figure, i) => {
      if (!shown[i]) return [];
      const values = figure.values && rowAt(figure.values, frame);
      const paints = figure.colours.map((colour, j) =>
        values && known(values[j]) ? heat(values[j] / scene.scale[2]) : rgb(colour),
      );
      const filled = figure.filled && rowAt(figure.filled, Math.round(frame));
      const poseAt = (at) => rowAt(figure.positions, at);
      return [
        { figure, poseAt, paints, values, filled, blended: Boolean(values), ghost: figure.style === "ghost" && !apart },
      ];
    });
    return (tool?.cast(actors) ?? actors).map((actor) => ({ ...actor, pose: actor.poseAt(frame) }));
  }
}

function viewOf(scene) {
  scene.frames = scene.figures[0].positions.frames;
  scene.duration = Math.max(scene.frames - 1, 1) / scene.rate;
  const long = scene.unit === "s" && scene.duration > 3 * FIRST_STRETCH_S;
  return {
    scene,
    camera: new Camera(scene.stage),
    frame: Math.round(scene.first * scene.rate),
    stretch: [0, long ? FIRST_STRETCH_S : scene.duration],
    shown: [...scene.figures, null].map((_, i) => !scene.groups || i < 2),
    gain: 1,
    ringed: [],
  };
}

for (const root of document.querySelectorAll(".player")) root.player = new Player(root);
