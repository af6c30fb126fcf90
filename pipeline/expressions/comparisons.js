// The functions that built conditions call. They take a Cell of readings.js, or any other value.
(Unusable, readings) => {
  "use strict";

  const { Cell, converted, isRead, quantity, unitOf } = readings;

  // Number would take an empty cell for 0, and parseFloat 2 m for less than 450 mm.
  globalThis.asNumber = (cell, unit = "") => {
    if (cell instanceof Cell && !unit) return Number(cell);
    const text = cell instanceof Cell ? cell.known(cell.readings.measurement) : cell;
    if (text === "") return NaN;
    const from = quantity(text), to = unitOf(unit);
    if (!from) throw new Unusable("needs a plain number such as 1200.5");
    if (!unit && !from.family) return from.amount;
    if (!unit) throw new Unusable(`compares a measurement with a bare number. Give the number a unit, such as 100 ${from.written}`);
    if (to && from.amount === 0 && to[0] !== "temperature") return 0;
    if (!from.family) throw new Unusable(`needs a measurement that can be given in ${unit}. Set the column's unit (units) in the source settings`);
    if (from.family !== to?.[0]) throw new Unusable(`needs a measurement that can be given in ${unit}`);
    return converted(from, to[1], to[2]);
  };

  globalThis.asDate = (cell) => {
    if (cell instanceof Cell) return cell.date();
    if (cell === "") return undefined;
    if (/^\d{4}-\d\d-\d\d$/.test(cell)) return cell;
    throw new Unusable("needs a date such as 2026-03-30");
  };

  // Only decimals lose their zeros, since 007 is another code than 7.
  const plain = (value) => String(value).toLowerCase().replace(/^(-?\d+)(?:\.0+|(\.\d*[1-9])0+)$/, "$1$2");
  const digitsOf = (text) => text.replace(/\D/g, "").replace(/0+$/, "");

  // Whether the cell's number, measurement or date is the one in `text`. Undefined if they are not of one kind.
  function hasValue(cell, text) {
    const { number, measurement, date } = cell.readings;
    const written = String(cell.value), wanted = quantity(text);
    if (date && /^\d{4}-\d\d-\d\d$/.test(text) && (isRead(date) || /^\d\d?([-./])\d\d?\1\d\d/.test(written))) {
      return cell.date() === text;
    }
    const reading = wanted?.family ? measurement : number;
    if (!wanted || !reading || /^0\d+$|\de/i.test(written) || /^0\d+$/.test(text)) return undefined;
    // A cell that could be this very number, and another too, is an error.
    const isDoubtful = /^\D*\d{1,3}[.,]\d{3}\D*$/.test(written) && (wanted.family || digitsOf(written) === digitsOf(text));
    if (!isRead(reading) && !isDoubtful) return undefined;
    const own = quantity(cell.known(reading));
    if (!wanted.family) return reading === plain(text);
    return own.family === wanted.family && converted(own, wanted.size, wanted.offset) === wanted.amount;
  }

  globalThis.isSame = (cell, text) => {
    if (Array.isArray(cell)) return cell.some((member) => isSame(member, text));
    if (!(cell instanceof Cell)) {
      return plain(cell) === plain(text) || (typeof cell === "boolean" && plain(text) === (cell ? "yes" : "no"));
    }
    const { value, readings } = cell, lowered = String(text).toLowerCase();
    if (String(value).toLowerCase() === lowered || readings.words.includes(lowered)) return true;
    return hasValue(cell, String(text)) ?? (isSame(value, text) || isSame(readings.names, text));
  };

  globalThis.isOneOf = (cell, texts) => texts.some((text) => isSame(cell, text));

  // Stands for String(cell) before .toLowerCase().includes(…), and searches each of the cell's names too.
  globalThis.__searched = (cell) => {
    if (!(cell instanceof Cell)) return String(cell);
    const { value, readings } = cell;
    const texts = [[value].flat().join(","), ...readings.names].map((text) => text.toLowerCase());
    const search = (method) => (...given) => texts.some((text) => text[method](...given));
    const lowered = { includes: search("includes"), startsWith: search("startsWith"), endsWith: search("endsWith") };
    return { toLowerCase: () => lowered };
  };
}
