// The functions that built conditions call. `units` gives each spelling's family and size.
(Unusable, units) => {
  "use strict";

  const NUMBER = /^([-+]?(?:\d+(?:\.\d+)?|\.\d+)) ?(\D*)$/;
  const unitOf = (text) => (Object.hasOwn(units, text.toLowerCase()) ? units[text.toLowerCase()] : undefined);

  // parseFloat would take 1,200 for 1 and 2 m for less than 450 mm, and Number an empty cell for 0.
  globalThis.asNumber = (cell, unit = "") => {
    if (cell === "") return NaN;
    const [, digits, written] = NUMBER.exec(cell) ?? [];
    if (!digits || (written && written !== "%" && !unitOf(written))) {
      throw new Unusable("needs a plain number such as 1200.5. An adapter makes one of a column that it maps to a number");
    }
    const from = unitOf(written), to = unitOf(unit);
    if (!unit && !from) return Number(digits);
    if (!unit) throw new Unusable(`compares a measurement with a bare number. Give the number a unit, such as 100 ${written}`);
    if (!from || from[0] !== to?.[0]) throw new Unusable(`needs a measurement that can be given in ${unit}`);
    return Number(((digits * from[1]) / to[1]).toPrecision(12));
  };

  globalThis.asDate = (cell) => {
    if (cell === "") return undefined;
    if (/^\d{4}-\d\d-\d\d$/.test(cell)) return cell;
    throw new Unusable("needs a date such as 2026-03-30. An adapter makes one of a column that it maps to a date");
  };

  // Only decimals lose their zeros, since 007 is another code than 7.
  const plain = (value) => String(value).toLowerCase().replace(/^(-?\d+)(?:\.0+|(\.\d*[1-9])0+)$/, "$1$2");

  globalThis.isSame = (cell, text) => {
    if (Array.isArray(cell)) return cell.some((member) => isSame(member, text));
    return plain(cell) === plain(text) || (typeof cell === "boolean" && plain(text) === (cell ? "yes" : "no"));
  };

  globalThis.isOneOf = (cell, texts) => texts.some((text) => isSame(cell, text));
}
