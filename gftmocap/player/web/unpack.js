// Reads a scene as packing.py wrote it. A series gets its `data`, frame after frame.

const MISSING = -(2 ** 31);

export async function unpack(text) {
  const letters = atob(text);
  const deflated = new Uint8Array(letters.length);
  for (let i = 0; i < letters.length; i++) deflated[i] = letters.charCodeAt(i);
  const stream = new Response(deflated).body.pipeThrough(new DecompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const start = 4 + new DataView(bytes.buffer).getUint32(0);
  const json = new TextDecoder().decode(bytes.subarray(4, start));
  return JSON.parse(json, (_, value) => (value?.step ? series(bytes.subarray(start + value.at), value) : value));
}

function series(planes, { frames, width, step }) {
  const n = frames * width;
  const data = new Float32Array(n);
  let count = 0;
  for (let channel = 0, i = 0; channel < width; channel++) {
    for (let at = channel; at < n; at += width, i++) {
      const folded = planes[i] | (planes[n + i] << 8) | (planes[2 * n + i] << 16) | (planes[3 * n + i] << 24);
      count = (count + ((folded >>> 1) ^ -(folded & 1))) | 0;
      data[at] = count === MISSING ? Number.NaN : count * step;
    }
  }
  return { frames, width, step, data };
}

// A series' numbers at a frame, which may lie between two.
export function rowAt({ frames, width, data }, frame) {
  const before = Math.min(Math.floor(frame), frames - 1);
  const share = frame - before;
  const row = data.slice(before * width, (before + 1) * width);
  if (share === 0 || before === frames - 1) return row;
  return row.map((value, i) => value + share * (data[(before + 1) * width + i] - value));
}
