// What a function knows beside its arguments. Its object's text and ids count as they are at each
// call. The rest counts as it was at the first one, or a counter or a history would keep an object
// from repeating its own call.
import { createHash } from "node:crypto";

const VALUES_MAX = 1000; // An object may lead to all of a program's memory.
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
    if (/\.#|__(class)?private/i.test(Function.prototype.toString.call(kind))) return true;
  return false;
}

/** Calls no getter. @param {object} value @returns {Iterable<[unknown, unknown]>} */
function fieldsOf(value) {
  if (value instanceof Map || value instanceof Set || Array.isArray(value)) return value.entries();
  if (value instanceof Date || value instanceof URL) return [["", value.toJSON()]];
  if (ArrayBuffer.isView(value))
    return [
      [
        "",
        createHash("sha256")
          .update(/** @type {Uint8Array} */ (value))
          .digest("hex"),
      ],
    ];
  return Object.keys(value).map((key) => [key, Object.getOwnPropertyDescriptor(value, key)?.value]);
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
      if (object !== owner && typeof key === "string" && key.startsWith("_")) continue;
      if (value && typeof value === "object") objects.add(value);
      if (state.push(field.map((each) => (Object(each) === each ? "" : String(each)))) > VALUES_MAX)
        return digest(state);
    }
  return digest(state);
}

/** @param {string} name @param {Function} action @param {unknown} owner */
export function originOf(name, action, owner) {
  const number = numberOf(name, action);
  if (typeof owner !== "object" || !owner) return `${number}`;
  const kind = owner.constructor?.name;
  if (!firstStates.has(owner))
    firstStates.set(
      owner,
      `${stateOf(owner)} ${hasPrivateFields(owner) && numberOf(`class ${kind}`, owner)}`,
    );
  const telling = [...fieldsOf(owner)].filter(
    ([key, value]) =>
      typeof value === "string" || (typeof value === "number" && /(^id|_id|Id|ID)$/.test(`${key}`)),
  );
  return digest([number, kind, firstStates.get(owner), telling.sort()]);
}
