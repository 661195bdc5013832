// From the room's axes, with y up, to the canvas.

import { clamp } from "./drawing.js";

const DISTANCE = 4.5; // in the stage's sizes

export class Camera {
  constructor(stage) {
    this.stage = stage;
    this.reset();
  }

  reset() {
    Object.assign(this, { yaw: this.stage.yaw, pitch: this.stage.pitch, zoom: 1, shift: [0, 0] });
  }

  look(yaw, pitch) {
    if (!this.stage.flat) Object.assign(this, { yaw, pitch: clamp(pitch, -0.3, Math.PI / 2) });
  }

  drag([right, down], moving) {
    if (moving || this.stage.flat) this.shift = [this.shift[0] + right, this.shift[1] + down];
    else this.look(this.yaw - right / 120, this.pitch + down / 160);
  }

  magnify(factor) {
    const zoom = clamp(this.zoom * factor, 0.15, 12);
    this.shift = this.shift.map((pixels) => (pixels * zoom) / this.zoom);
    this.zoom = zoom;
  }

  // A direction as [rightwards, upwards, towards the viewer].
  turned(x, y, z) {
    const near = x * Math.sin(this.yaw) + z * Math.cos(this.yaw);
    const [cos, sin] = [Math.cos(this.pitch), Math.sin(this.pitch)];
    return [x * Math.cos(this.yaw) - z * Math.sin(this.yaw), y * cos - near * sin, near * cos + y * sin];
  }

  // A function from a point to [x, y, nearness, pixels in the stage's size], for a box of the canvas.
  lens(target, left, top, width, height) {
    const { size, flat } = this.stage;
    const pixels = Math.min(0.86 * height, 1.5 * width) * this.zoom;
    const [x0, y0] = [left + width / 2 + this.shift[0], top + height * 0.48 + this.shift[1]];
    return (x, y, z) => {
      const [right, up, near] = this.turned((x - target[0]) / size, (y - target[1]) / size, (z - target[2]) / size);
      const scale = flat ? pixels : (pixels * DISTANCE) / Math.max(DISTANCE - near, 0.2);
      return [x0 + right * scale, y0 - up * scale, near, scale];
    };
  }
}
