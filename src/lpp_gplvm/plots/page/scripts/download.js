// Handing a file to the user.
import { element } from "./dom.js";
import { content } from "./unpacking.js";

const LONGEST_NAME = 60;

/** Save a blob under a name made of the page's title and these words. */
export function download(blob, words, suffix) {
  const name = `${content.title} ${words}`.match(/[\p{L}\p{M}\p{N}]+/gu)?.join("-") ?? "map";
  const href = URL.createObjectURL(blob);
  element("a", { href, download: `${[...name].slice(0, LONGEST_NAME).join("")}.${suffix}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
