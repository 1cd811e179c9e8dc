// What a function knows beside its arguments. Its object's text and ids count as they are at each
// call. The rest counts as it was at the first one, or a counter or a history would keep an object
// from repeating its own call.
import { createHash } from "node:crypto";
import { types } from "node:util";

const VALUES_MAX = 1000; // An object may lead to all of a program's memory.
const SPELLED = [URL, URLSearchParams, RegExp];
/** @type {WeakMap<object, string>} */
const firstStates = new WeakMap();
/** @type {Map<string, { count: number, numbers: WeakMap<object, number> }>} */
const namesakes = new Map();

/** @param {unknown[]} values */
const digest = (values) =>
  createHash("sha256").update(JSON.stringify(values)).digest("hex").slice(0, 16);

/** Captured variables and `#private` fields cannot be read. So a second function or such an object
 * under one name is taken to differ from the first. @param {string} name @param {object} opaque */
function numberOf(name, opaque) {
  const known = namesakes.get(name) ?? { count: 0, numbers: new WeakMap() };
  namesakes.set(name, known);
  if (!known.numbers.has(opaque)) known.numbers.set(opaque, known.count++);
  return known.numbers.get(opaque);
}

/** @param {object} owner */
function hasPrivateFields(owner) {
  for (let kind = owner.constructor; typeof kind === "function"; kind = Object.getPrototypeOf(kind))
    // The second is what compilers make of them for older targets.
    if (/this\.#|__(class)?private/i.test(Function.prototype.toString.call(kind))) return true;
  return false;
}

/** @param {unknown} key @param {unknown} value */
const tells = (key, value) =>
  typeof value === "string" || (typeof key === "string" && /(^id|_id|Id|ID)$/.test(key));

/** @param {unknown} value */
const spelling = (value) => (Object(value) === value ? "" : `${typeof value} ${String(value)}`);

/** Calls no getter. @param {any} value @returns {Generator<[unknown, unknown]>} */
function* fieldsOf(value) {
  try {
    if (types.isMap(value) || types.isSet(value) || Array.isArray(value)) yield* value.entries();
    else if (types.isDate(value)) yield ["", value.getTime()];
    else if (SPELLED.some((kind) => value instanceof kind)) yield ["", String(value)];
    else if (ArrayBuffer.isView(value))
      yield [
        "",
        createHash("sha256")
          .update(/** @type {Uint8Array} */ (value))
          .digest("hex"),
      ];
    else {
      const kind = typeof value === "function" ? value.name : value.constructor?.name;
      yield ["class", `${kind} ${hasPrivateFields(value) && numberOf(`class ${kind}`, value)}`];
      for (const key of Object.keys(value))
        yield [key, Object.getOwnPropertyDescriptor(value, key)?.value];
    }
  } catch {
    yield ["", numberOf("unreadable", value)]; // A proxy may throw anything.
  }
}

/** The nearest values first. @param {object} owner */
function stateOf(owner) {
  const objects = new Set([owner]);
  /** @type {string[][]} */
  const state = [];
  for (const object of objects)
    for (const field of fieldsOf(object)) {
      const [key, value] = field;
      // What a client or a connection keeps to itself changes as it works.
      if (object !== owner && typeof key === "string" && key[0] === "_" && !tells(key, value))
        continue;
      if (value && typeof value === "object") objects.add(value);
      if (state.push(field.map(spelling)) > VALUES_MAX) return digest(state);
    }
  return digest(state);
}

/** @param {string} name @param {Function} action @param {any} owner */
export function originOf(name, action, owner) {
  const number = numberOf(name, action);
  if (owner === undefined) return `${number}`;
  if (Object(owner) !== owner) return digest([number, spelling(owner)]);
  if (!firstStates.has(owner)) firstStates.set(owner, stateOf(owner));
  const telling = [...fieldsOf(owner)].filter(([key, value]) => tells(key, value));
  return digest([number, firstStates.get(owner), telling.map((each) => each.map(spelling)).sort()]);
}
