// Small helpers for elements, canvases, colours and numbers. Text only ever enters the page as text nodes.

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const known = (value) => !Number.isNaN(value);
export const spaced = (name) => name.replaceAll("_", " ");

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function checkbox(name, checked, onchange, colour) {
  const input = element("input", { type: "checkbox", checked, onchange: () => onchange(input.checked) });
  if (colour) input.style.accentColor = `var(--${colour})`;
  return element("label", { title: name }, input, element("span", { className: "name" }, name));
}

export function chooser(label, names, onchange) {
  const options = names.map((name) => element("option", {}, name));
  const select = element("select", { ariaLabel: label, onchange: () => onchange(select.selectedIndex) }, ...options);
  return select;
}

export function slider(name, range, format, oninput) {
  const output = element("output", {}, format(range.value));
  const input = element("input", { type: "range", ...range });
  input.oninput = () => {
    output.value = format(input.valueAsNumber);
    oninput(input.valueAsNumber);
  };
  return element("label", {}, name, input, output);
}

// A cleared context in CSS pixels, with the canvas's width and height.
export function surface(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const [across, down] = [width, height].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
  const pen = canvas.getContext("2d");
  pen.reset();
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, { font: "11px system-ui, sans-serif", textBaseline: "middle", lineJoin: "round" });
  return { pen, width, height };
}

const palette = new Map();

// A colour of player.css by its name, as [red, green, blue].
export function rgb(name) {
  if (name.endsWith("-pale")) return mixed(rgb(name.slice(0, -5)), [255, 255, 255], 0.72);
  if (!palette.has(name)) {
    const hex = getComputedStyle(document.querySelector(".player")).getPropertyValue(`--${name}`).trim();
    palette.set(
      name,
      [1, 3, 5].map((at) => Number.parseInt(hex.slice(at, at + 2), 16)),
    );
  }
  return palette.get(name);
}

export const mixed = (a, b, share) => a.map((value, i) => value + share * (b[i] - value));
export const css = (colour, alpha = 1) => `rgb(${(colour.map ? colour : rgb(colour)).join(" ")} / ${alpha})`;

export function trace(pen, points) {
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
}

export function line(pen, points, style, lineWidth = 1) {
  trace(pen, points);
  Object.assign(pen, { strokeStyle: style, lineWidth });
  pen.stroke();
}

export function write(pen, text, x, y, textAlign = "left", colour = "muted") {
  Object.assign(pen, { textAlign, fillStyle: css(colour) });
  pen.fillText(text, x, y);
}

export const number = (value, digits) =>
  known(value) ? (+value.toFixed(digits)).toFixed(digits).replace("-", "−") : "–";

// Round values between two, about so many, and the digits that tell them apart.
export function ticks(low, high, count) {
  const rough = (high - low) / count;
  const decade = 10 ** Math.floor(Math.log10(rough));
  const step = decade * [1, 2, 5, 10].find((each) => each * decade >= 0.7 * rough);
  const values = [];
  for (let i = Math.ceil(low / step - 1e-9); i * step <= high + step * 1e-9; i++) values.push(i * step);
  return { values, digits: clamp(-Math.floor(Math.log10(step) + 1e-9), 0, 8) };
}
