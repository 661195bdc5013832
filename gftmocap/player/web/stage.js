// Draws the floor and the figures. An actor is a figure with its `pose` (x, y, z, …) and `paints` right now.

import { clamp, css, known, line, mixed, number, rgb, spaced, surface, trace, write } from "./drawing.js";
import { rowAt } from "./unpack.js";

const WHITE = [255, 255, 255];
const BLACK = [16, 24, 32];
const TRAIL_S = 0.8;
const NARROW = 480; // pixels; under it the controls lie across the top and the bottom
const SIDE_LETTERS = new Map([
  ["left_shoulder", "L"],
  ["right_shoulder", "R"],
]);

// From no deviation to the greatest of the scale.
export function heat(share) {
  const stops = [rgb("middle"), [246, 190, 50], rgb("gap")];
  const at = clamp(share, 0, 1) * 2;
  return at < 1 ? mixed(stops[0], stops[1], at ** 2) : mixed(stops[1], stops[2], at - 1);
}

// Returns each point that was drawn, for picking.
export function drawStage(canvas, view, actors) {
  const { pen, width, height } = surface(canvas);
  const { scene, camera, frame } = view;
  const target = rowAt(scene.stage.path, frame);
  const boxes = view.apart && actors.length > 1 ? actors.map((actor) => [actor]) : [actors];
  const top = width < NARROW ? 36 : 6;
  const drawn = boxes.flatMap((cast, box) => {
    const lens = camera.lens(target, (box * width) / boxes.length, top, width / boxes.length, height - top);
    drawFloor(pen, lens, scene.stage, target, 1 / Math.sqrt(boxes.length));
    if (!scene.stage.flat) for (const actor of cast) drawShadow(pen, lens, actor, target[3]);
    for (const actor of cast) drawTrails(pen, lens, actor, view);
    return drawActors(pen, lens, cast);
  });
  drawLabels(pen, drawn, view);
  drawKey(pen, view, width, height);
  if (!drawn.length)
    write(pen, actors.length ? "A gap: nothing to show in this frame" : "", width / 2, height / 2, "center");
  return drawn;
}

function drawFloor(pen, lens, { size, grid, flat, plates, yaw }, [x0, , z0, floor], extent) {
  const reach = 1.25 * size * extent;
  const cells = Math.ceil(reach / grid);
  const [i0, k0] = [Math.round(x0 / grid), Math.round(z0 / grid)];
  for (let i = i0 - cells; i <= i0 + cells; i++) {
    for (let k = k0 - cells; k <= k0 + cells; k++) {
      if (flat && (yaw ? i !== i0 : k !== k0)) continue;
      const [x, z] = [i * grid, k * grid];
      const fade = (dx, dz) => css("middle", 0.4 * Math.max(1 - Math.hypot(x + dx - x0, z + dz - z0) / reach, 0));
      line(pen, [lens(x, floor, z), lens(x + grid, floor, z)], fade(grid / 2, 0));
      line(pen, [lens(x, floor, z), lens(x, floor, z + grid)], fade(0, grid / 2));
      if (flat) line(pen, [lens(x, floor, z), lens(x, floor - size / 40, z)], fade(0, 0));
    }
  }
  for (const corners of plates) {
    if (Math.hypot(corners[0][0] - x0, corners[0][2] - z0) > 2 * reach) continue;
    line(
      pen,
      [...corners, corners[0]].map((corner) => lens(...corner)),
      css("reference", 0.6),
    );
    pen.fillStyle = css("reference", 0.1);
    pen.fill();
  }
}

const pointOf = (pose, i) => pose.subarray(3 * i, 3 * i + 3);

function drawShadow(pen, lens, { figure, pose, ghost }, floor) {
  if (ghost) return;
  pen.beginPath();
  for (const bone of figure.bones) {
    const [a, b] = bone.map((i) => lens(pose[3 * i], floor, pose[3 * i + 2]));
    if (!known(a[0] + b[0])) continue;
    pen.moveTo(a[0], a[1]);
    pen.lineTo(b[0], b[1]);
    pen.lineWidth = 0.032 * a[3];
  }
  Object.assign(pen, { strokeStyle: css(BLACK, 0.1), lineCap: "round" });
  pen.stroke();
  pen.lineCap = "butt";
}

// The paths of the chosen point and, if asked for, of the limbs' ends.
function drawTrails(pen, lens, { figure, poseAt, paints, ghost }, { scene, frame, trails, chosen }) {
  if (ghost || figure.style === "crosses") return;
  const ends = (i) => figure.bones.filter((bone) => bone.includes(i)).length === 1;
  const wanted = figure.points.flatMap((name, i) => (name === chosen || (trails && ends(i)) ? [i] : []));
  if (!wanted.length) return;
  const steps = 40;
  const back = (TRAIL_S * scene.pace * scene.rate) / steps;
  const last = figure.positions.frames - 1;
  const earlier = (at) => (scene.groups ? (at + last) % last : Math.max(at, 0));
  const poses = Array.from({ length: steps + 1 }, (_, step) => poseAt(earlier(frame - step * back)));
  for (const i of wanted) {
    const path = poses.map((pose) => lens(...pointOf(pose, i)));
    for (let step = 0; step < steps; step++)
      line(pen, path.slice(step, step + 2), css(paints[i], 0.8 * (1 - step / steps)), 2);
  }
}

// Everything is painted from the back to the front.
function drawActors(pen, lens, actors) {
  const parts = [];
  const drawn = [];
  for (const actor of actors) {
    const { figure, pose, paints, ghost } = actor;
    const at = figure.points.map((_, i) => lens(...pointOf(pose, i)));
    const radius = (i) => Math.max(figure.radii[i] * at[i][3], 1.5);
    const add = (indices, lift, draw) => {
      const near = indices.reduce((sum, i) => sum + at[i][2], 0) / indices.length;
      if (known(near)) parts.push({ near: near + lift - (ghost ? 100 : 0), draw });
    };
    for (const face of figure.faces) {
      add(face, -0.02, () => {
        trace(
          pen,
          face.map((i) => at[i]),
        );
        pen.fillStyle = css(paints[face[1]], ghost ? 0.08 : face.length > 3 ? 0.16 : 0.55);
        pen.fill();
      });
    }
    for (const [a, b] of actor.edges ?? []) {
      add([a, b], 0, () => {
        pen.setLineDash([5, 5]);
        line(pen, [at[a], at[b]], css("reference"), 1.5);
        pen.setLineDash([]);
      });
    }
    for (const [a, b] of figure.bones) {
      const thick = (i) => Math.max(0.8 * Math.min(radius(i), 1.25 * radius(a + b - i), 0.022 * at[i][3]), 1);
      const ends = [paints[actor.blended ? a : b], paints[b]];
      add([a, b], 0, () => drawBone(pen, at[a], at[b], [thick(a), thick(b)], ends, ghost));
    }
    figure.points.forEach((name, i) => {
      if (!known(at[i][0])) return;
      const style = ghost ? "ghost" : actor.filled?.[i] ? "filled" : figure.style.replace("ghost", "solid");
      const lift = { dots: 0.03, crosses: 50 }[style] ?? 0.06;
      add([i], lift, () => drawPoint(pen, at[i], radius(i), paints[i], style));
      if (!ghost) drawn.push({ name, figure, x: at[i][0], y: at[i][1], radius: radius(i), value: actor.values?.[i] });
    });
  }
  for (const part of parts.sort((a, b) => a.near - b.near)) part.draw();
  // From where the file has a point to where repair put it.
  for (const cross of drawn.filter(({ figure }) => figure.style === "crosses")) {
    const { x, y } = drawn.find(({ name }) => name === cross.name);
    line(
      pen,
      [
        [cross.x, cross.y],
        [x, y],
      ],
      css("gap", 0.6),
    );
  }
  return drawn;
}

function drawBone(pen, a, b, radii, [from, to], ghost) {
  const angle = Math.atan2(b[1] - a[1], b[0] - a[0]) + Math.PI / 2;
  const shaded = (towards, share) => {
    const gradient = pen.createLinearGradient(a[0], a[1], b[0], b[1]);
    gradient.addColorStop(0, css(mixed(from, towards, share)));
    gradient.addColorStop(1, css(mixed(to, towards, share)));
    return gradient;
  };
  const capsule = (scale, offset, fillStyle) => {
    pen.beginPath();
    pen.arc(a[0] - offset * radii[0], a[1] - offset * radii[0], scale * radii[0], angle, angle + Math.PI);
    pen.arc(b[0] - offset * radii[1], b[1] - offset * radii[1], scale * radii[1], angle + Math.PI, angle);
    pen.fillStyle = fillStyle;
    pen.fill();
  };
  if (ghost) return capsule(1, 0, shaded(WHITE, 0.6));
  capsule(1, 0, shaded(BLACK, 0.18));
  capsule(0.72, 0.14, shaded(WHITE, 0.04));
  capsule(0.24, 0.3, shaded(WHITE, 0.3));
}

function drawPoint(pen, [x, y], radius, paint, style) {
  if (style === "crosses") {
    for (const way of [-5, 5])
      line(
        pen,
        [
          [x - 5, y - way],
          [x + 5, y + way],
        ],
        css(paint),
        2,
      );
    return;
  }
  const shine = pen.createRadialGradient(x - radius / 3, y - radius / 3, 0, x, y, radius);
  shine.addColorStop(0, css(mixed(paint, WHITE, 0.45)));
  shine.addColorStop(1, css(mixed(paint, BLACK, 0.12)));
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fillStyle = { ghost: css(mixed(paint, WHITE, 0.55)), filled: "#fff" }[style] ?? shine;
  pen.fill();
  if (style !== "filled" && style !== "dots") return;
  Object.assign(
    pen,
    style === "dots" ? { strokeStyle: "#fff", lineWidth: 0.8 } : { strokeStyle: css("repair"), lineWidth: 2.5 },
  );
  pen.stroke();
}

function drawLabels(pen, drawn, { scene, names, chosen, pointed, ringed, apart }) {
  for (const point of drawn) {
    const { name, x, y, radius, value } = point;
    const picked = name === chosen || name === pointed;
    if (picked || ringed.includes(name)) {
      pen.beginPath();
      pen.arc(x, y, radius + 4, 0, 2 * Math.PI);
      Object.assign(pen, { strokeStyle: css("ink", 0.7), lineWidth: 1.2 });
      pen.stroke();
    }
    const reading = picked && known(value ?? Number.NaN) ? ` ${number(value, 1)}${scene.scale[1]}` : "";
    const side = (apart || point.figure === drawn[0].figure) && SIDE_LETTERS.get(name);
    const text = picked || names ? spaced(name) + reading : side;
    if (!text) continue;
    const [left, top] = text === side ? [x - 3, y - radius - 9] : [x + radius + 6, y];
    Object.assign(pen, { strokeStyle: "#fffd", lineWidth: 3, textAlign: "left" });
    pen.strokeText(text, left, top);
    write(pen, text, left, top, "left", "ink");
  }
}

// The axes, the size of the grid, the colours' scale, and a warning while the movement is not the real one.
function drawKey(pen, { scene, camera, gain }, width, height) {
  const [x, y] = [26, height - 24];
  ["x", "y", "z"].forEach((name, axis) => {
    const [right, up] = camera.turned(...[0, 1, 2].map((each) => +(each === axis)));
    if (Math.hypot(right, up) < 0.2) return;
    line(
      pen,
      [
        [x, y],
        [x + 13 * right, y - 13 * up],
      ],
      css("muted"),
    );
    write(pen, name, x + 19 * right, y - 19 * up, "center");
  });
  if (scene.stage.unit && width >= NARROW) write(pen, `grid ${scene.stage.grid} ${scene.stage.unit}`, 56, height - 14);
  if (scene.scale) {
    const [name, unit, most] = scene.scale;
    const top = height - (width < NARROW ? 72 : 30);
    for (let i = 0; i < 100; i++) {
      pen.fillStyle = css(heat(i / 99));
      pen.fillRect(width - 114 + i, top + 10, 1.5, 7);
    }
    write(pen, `${name} 0 to ${most}${unit}`, width - 14, top, "right");
  }
  if (gain === 1) return;
  pen.font = "600 12px system-ui, sans-serif";
  write(pen, `${scene.groups ? "difference" : "movement"} × ${gain}`, 14, height - 60, "left", "gap");
}
