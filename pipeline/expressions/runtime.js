// Locks the context down, then gives the function that prepares an expression for batches of rows.
(defineReadings, defineComparisons, units) => {
  "use strict";

  // The same numbers as Outcome in sandbox.py.
  const TEXT = 0, NUMBER = 1, BOOLEAN = 2, LIST = 3, FAILED = 4, STOPPED = 5;

  class Unusable {
    constructor(reason) { this.reason = reason; }
  }

  // The expression needed a cell that has no value to give.
  class Stop {
    constructor(column) { this.column = column; }
  }

  function refuseJoining() {
    throw new Unusable("would join a list into one text. If that is meant, write .join(', ') after the column");
  }

  function numberText(number) {
    if (Number.isSafeInteger(number)) return String(number);
    if (Number.isNaN(number)) {
      throw new Unusable("gave NaN (not a number). Arithmetic needs numbers in its cells; to join texts, use +");
    }
    if (!Number.isFinite(number)) throw new Unusable("gave Infinity. Check for a division by zero or by an empty cell");
    return String(Number(number.toPrecision(15)));
  }

  function scalarText(value) {
    switch (typeof value) {
      case "string": return value.toWellFormed();
      case "number": return numberText(value);
      case "boolean": case "bigint": return String(value);
      case "function": throw new Unusable("gave a function. Add () to call it");
    }
    if (value === null || value === undefined) return "";
    throw new Unusable("gave an object. It must give text, a number, true, false or a list of those");
  }

  function truth(value) {
    if (typeof value !== "boolean" && !Array.isArray(value)) scalarText(value);
    return Boolean(value);
  }

  function reason(error) {
    // With no memory left for an error, the engine throws null.
    if (error === null || (error instanceof InternalError && error.message === "out of memory")) throw error;
    if (error instanceof Unusable) return error.reason;
    try {
      return `failed: ${String(error).slice(0, 200).toWellFormed()}`;
    } catch {
      return "failed";
    }
  }

  // As `caseless` in names.py, which also makes ss of ß.
  const caseless = (text) => String(text).normalize().trim().replace(/\s+/g, " ").toLowerCase().toUpperCase();
  const byKey = (entries) => new Map(entries.map(([key, value]) => [caseless(key), value]));
  let tables;

  globalThis.lookup = (name, key) => {
    const table = tables.get(caseless(name));
    if (!table) throw new Unusable("must name its lookup in quotes, as in lookup('margins', {brand})");
    const text = Array.isArray(key) ? key.join(", ") : scalarText(key);
    const value = table.rows.get(caseless(text)) ?? table.otherwise;
    if (value === null) throw new Unusable(`has no row ${JSON.stringify([table.name, text])}`);
    return value;
  };

  const prepare = (expression, asCondition, longest, lookups) => {
    const own = byKey(JSON.parse(lookups).map((table) => [table.name, { ...table, rows: byKey(table.rows) }]));
    return (json) => {
      tables = own;
      return run(expression, asCondition, longest, json);
    };
  };

  const run = (expression, asCondition, longest, json) => {
    const { height, columns, single } = JSON.parse(json);
    for (const cell of single.flatMap((column) => columns[column])) {
      if (Array.isArray(cell) && cell.length > 1) Object.defineProperty(cell, Symbol.toPrimitive, { value: refuseJoining });
    }
    const width = columns.length, cells = [], texts = [], outcomes = [];
    for (let row = 0; row < height; row++) {
      for (let column = 0; column < width; column++) cells[column] = columns[column][row];
      let text, outcome = TEXT;
      try {
        let value = expression(...cells);
        if (asCondition) value = truth(value);
        if (typeof value === "string") {
          text = value.toWellFormed();
        } else if (Array.isArray(value)) {
          text = JSON.stringify(Array.from(value, scalarText));
          outcome = LIST;
        } else {
          text = scalarText(value);
          if (text) outcome = typeof value === "boolean" ? BOOLEAN : NUMBER;
        }
        if (text.length > longest) throw new Unusable(`gave more than a cell can hold (${longest} characters)`);
      } catch (error) {
        text = error instanceof Stop ? String(error.column) : reason(error);
        outcome = error instanceof Stop ? STOPPED : FAILED;
      }
      texts[row] = text;
      outcomes[row] = outcome;
    }
    return JSON.stringify([texts, outcomes]);
  };

  globalThis.__given = (cell, column) => {
    if (cell === null) throw new Stop(column);
    return cell;
  };

  globalThis.__filled = (cell, column) => __given(cell === "" ? null : cell, column);

  globalThis.__text = (cell) => (Array.isArray(cell) && !cell[Symbol.toPrimitive] ? cell.join(", ") : String(cell));

  defineComparisons(Unusable, defineReadings(Unusable, JSON.parse(units)));

  // Without Intl, the engine would ignore a locale and give another text than was asked for.
  const typedArray = Object.getPrototypeOf(Int8Array);
  for (const { prototype } of [Object, Array, typedArray, BigInt, Date, Number, String]) {
    for (const name of Object.getOwnPropertyNames(prototype).filter((name) => /locale/i.test(name))) {
      const method = prototype[name], own = name === "localeCompare" ? 1 : 0;
      prototype[name] = function (...given) {
        if (given.slice(own).some((argument) => argument !== undefined)) {
          throw new Unusable(`gives ${name} a locale or options, which are not available. Write the format out`);
        }
        return method.apply(this, given);
      };
    }
  }

  // Freezing does not stop these from waiting, or from remembering an earlier row.
  for (const name of ["Atomics", "SharedArrayBuffer", "WeakRef", "FinalizationRegistry", "queueMicrotask", "performance"]) {
    delete globalThis[name];
  }
  delete Error.stackTraceLimit;
  delete Error.prepareStackTrace;

  // A Set visits what is added while it is walked. The samples lead to prototypes that no global names.
  const reachable = new Set([
    globalThis, function* () {}, async function () {}, async function* () {},
    [].values(), ""[Symbol.iterator](), new Map().keys(), new Set().keys(), "".matchAll(/x/g),
    __read("x", "x"), new Stop(0), new Unusable(""),
    [].values().drop(0), Iterator.from({ next() {} }), Iterator.concat?.() ?? {}, Iterator.zip?.([]) ?? {},
  ]);
  for (const object of reachable) {
    Object.freeze(object);
    const linked = [Object.getPrototypeOf(object)];
    for (const key of Reflect.ownKeys(object)) {
      const { value, get, set } = Object.getOwnPropertyDescriptor(object, key);
      linked.push(value, get, set);
    }
    for (const other of linked) if (Object(other) === other) reachable.add(other);
  }

  return prepare;
}
