// The inverse of `Blobs` in packing.py.
import { byId } from "./dom.js";

const ARRAYS = {
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  int32: Int32Array,
  float32: Float32Array,
  float64: Float64Array,
};

export const content = JSON.parse(byId("content").textContent);

/** A copy of a part of the content, with an array in place of each reference to a blob. */
export async function unpacked(part) {
  if (part === null || typeof part !== "object" || typeof part[0] === "string") return part;
  if (Array.isArray(part)) return Promise.all(part.map(unpacked));
  if ("blob" in part) {
    const holder = byId(`blob-${part.blob}`);
    const zipped = new Blob([Uint8Array.fromBase64(holder.textContent)]).stream();
    const bytes = await new Response(zipped.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
    return new ARRAYS[part.type](bytes);
  }
  const entries = Object.entries(part).map(async ([name, value]) => [name, await unpacked(value)]);
  return Object.fromEntries(await Promise.all(entries));
}
