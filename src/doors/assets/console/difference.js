// Which words differ between two texts, and which line became which.
/** @import { Child } from "./types" */
import { h, visibly } from "./dom.js";

const CELLS_MAX = 2_000_000;
const LIKENESS_MIN = 0.35;

// A script with no spaces is compared letter by letter. A time or a price is one word.
const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]`;
const TOKEN = new RegExp(
  String.raw`(?:(?!${UNSPACED})[\p{L}\p{N}]\p{M}*|(?<=\d)[.,:](?=\d))+|\s+|\p{RI}{2}|.(?:\p{M}|\p{EMod}|\u200d.)*`,
  "gsu",
);

/** @type {(text: string) => string[]} */
const tokensOf = (text) => text.match(TOKEN) ?? [];

/**
 * The pairs of indices, in order, that are worth the most together. None if there are too many.
 * @type {(rows: number, columns: number, worth: (row: number, column: number) => number) => [number, number][]}
 */
function bestPairs(rows, columns, worth) {
  if (rows * columns > CELLS_MAX) return [];
  const best = new Float32Array((rows + 1) * (columns + 1));
  /** @type {(row: number, column: number) => number} */
  const from = (row, column) => best[row * (columns + 1) + column] ?? 0;
  for (let row = rows - 1; row >= 0; row--)
    for (let column = columns - 1; column >= 0; column--)
      best[row * (columns + 1) + column] = Math.max(
        from(row + 1, column),
        from(row, column + 1),
        from(row + 1, column + 1) + worth(row, column),
      );
  /** @type {[number, number][]} */
  const pairs = [];
  for (let row = 0, column = 0; row < rows && column < columns;) {
    if (from(row, column) === from(row + 1, column)) row++;
    else if (from(row, column) === from(row, column + 1)) column++;
    else pairs.push([row++, column++]);
  }
  return pairs;
}

/** @type {(tokens: string[], isKept: (index: number) => boolean) => Child} */
function marked(tokens, isKept) {
  /** @type {{isChanged: boolean, text: string}[]} */
  const stretches = [];
  tokens.forEach((token, index) => {
    const joinsChanges = token === " " && index > 0 && !isKept(index - 1) && !isKept(index + 1);
    const isChanged = !isKept(index) || joinsChanges;
    const last = stretches.at(-1);
    if (last?.isChanged === isChanged) last.text += token;
    else stretches.push({ isChanged, text: token });
  });
  return stretches.map(({ isChanged, text }) =>
    isChanged ? h("mark", {}, visibly(text)) : visibly(text),
  );
}

/**
 * Both texts, each with the words marked that the other lacks.
 * @type {(before: string, after: string) => [Child, Child]}
 */
export function markedWords(before, after) {
  const left = tokensOf(before);
  const right = tokensOf(after);
  const most = Math.min(left.length, right.length);
  let start = 0;
  let end = 0;
  while (start < most && left[start] === right[start]) start++;
  while (start + end < most && left.at(-1 - end) === right.at(-1 - end)) end++;
  const pairs = bestPairs(left.length - start - end, right.length - start - end, (row, column) => {
    const token = left[start + row];
    if (token !== right[start + column]) return 0;
    return token === " " ? 1 : 4;
  });
  /** @type {(tokens: string[], side: 0 | 1) => Child} */
  const draw = (tokens, side) => {
    const kept = new Set(pairs.map((pair) => start + pair[side]));
    return marked(
      tokens,
      (index) => index < start || index >= tokens.length - end || kept.has(index),
    );
  };
  return [draw(left, 0), draw(right, 1)];
}

/** @type {(line: string) => Set<string>} */
const wordsOf = (line) => new Set(tokensOf(line).filter((token) => /[\p{L}\p{N}]/u.test(token)));

/**
 * Each pair is the index of a removed line, and of the added one that it became.
 * @type {(removed: string[], added: string[]) => [number, number][]}
 */
export function pairedLines(removed, added) {
  if (removed.length === 1 && added.length === 1) return [[0, 0]];
  const left = removed.map(wordsOf);
  const right = added.map(wordsOf);
  return bestPairs(left.length, right.length, (row, column) => {
    if (removed[row] === added[column]) return removed[row]?.trim() ? 1 : 0.1;
    const [one = new Set(), other = new Set()] = [left[row], right[column]];
    let shared = 0;
    for (const word of one) shared += Number(other.has(word));
    const likeness = (2 * shared) / (one.size + other.size);
    return likeness >= LIKENESS_MIN ? likeness : 0;
  });
}
