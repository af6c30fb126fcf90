// A cell together with what the file's notation makes of it, and the functions that uses.py puts into an expression.
// A reading is a canonical text, "!" and a fault, or "" for a cell that means empty.
(Unusable, units) => {
  "use strict";

  const QUANTITY = /^([-+]?(?:\d+(?:\.\d+)?|\.\d+)) ?(\D*)$/;
  const ISO_DATE = /^\d{4}-\d\d-\d\d/;
  // With a leading zero it is a code, such as a postcode.
  const QUOTED_NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?$/;
  const WITH_COMMA = /^-?\d[\d.]*,[\d.,]+$/;
  // An unreadable text of this form was meant as a number or a date, so it must not pass for a word.
  const NUMERAL = /^\P{L}*\d[-.,/]\d/u;
  const DECIMAL = /^\P{L}*\d[.,]\d\P{L}*$/u;
  // Nor must an amount whose fault is its currency.
  const FOREIGN = /\d.*\bcurrency\b/;

  const unitOf = (text) => units[[text, text.toLowerCase()].find((name) => Object.hasOwn(units, name))] ?? undefined;
  const isRead = (reading) => typeof reading === "string" && reading !== "" && reading[0] !== "!";

  // Its amount, and its unit's spelling, family, size and offset if it has one.
  function quantity(text) {
    const [, digits, written] = QUANTITY.exec(text) ?? [];
    const unit = written ? unitOf(written) : undefined;
    if (!digits || (written && written !== "%" && !unit)) return undefined;
    return { amount: Number(digits), written, family: unit?.[0], size: unit?.[1], offset: unit?.[2] };
  }

  function converted(from, size, offset = 0) {
    const amount = ((from.amount + from.offset) * from.size) / size - offset;
    // Taking an offset away leaves noise around zero, which no number of significant digits would hide.
    return Number(offset ? amount.toFixed(9) : amount.toPrecision(12));
  }

  class NoNumber extends Unusable {
    constructor(reason, text) {
      super(reason);
      this.text = text;
    }
  }

  class Cell {
    constructor(value, readings) {
      this.value = value;
      this.readings = readings;
    }

    known(reading) {
      if (reading[0] !== "!") return reading;
      throw new NoNumber(`cannot use a cell: ${reading.slice(1).replace(/\.$/, "")}`, String(this.value));
    }

    // parseFloat takes this text's number, whatever unit follows.
    toString() {
      const { number, numberIfCompared, measurement, quantity: withUnit } = this.readings;
      const reading = withUnit ?? number ?? numberIfCompared ?? measurement;
      const written = reading[0] === "!" && quantity(String(this.value).replace(/(\d)[.,](?=\d)/g, "$1"));
      if (written?.family && !withUnit) {
        const advice = `Give the number a unit, as in asNumber(…, '${written.written}') or 100 ${written.written}`;
        throw new NoNumber(`takes a measurement for a bare number. ${advice}`, String(this.value));
      }
      return this.known(reading);
    }

    valueOf() {
      const text = this.toString();
      return text === "" ? NaN : Number(text);
    }

    date() {
      return this.known(this.readings.date) || undefined;
    }
  }

  globalThis.__read = (value, cell, readings) => {
    // A number or a boolean needs no reading, except to be matched with a word.
    const needsReading = typeof value === "string" ? value !== "" : Array.isArray(value) || "words" in readings;
    return value === cell && needsReading ? new Cell(value, readings) : value;
  };

  globalThis.__priced = (value, cell, priced) => (priced && value === cell ? priced : value);

  // What a cell is when it is compared with something that is no cell.
  function beside(cell, other, isOrdering) {
    const { number, numberIfCompared, date, blank } = cell.readings;
    if (typeof other === "number" && (number ?? numberIfCompared) !== undefined) return cell.valueOf();
    if (other === "" && blank) return "";
    if (!isOrdering) return cell.value;
    if (other === "" && isRead(number)) return cell.valueOf();
    if (number !== undefined && typeof other === "string" && !ISO_DATE.test(cell.value)) {
      // The operator then takes the text for a number too.
      if (QUOTED_NUMBER.test(other)) return cell.valueOf();
      if (isRead(number) && WITH_COMMA.test(other)) {
        throw new Unusable(`compares a number with '${other}'. Write it like 1234.56, without quotes`);
      }
    }
    if (date === undefined) return cell.value;
    if (other instanceof Date) return Date.parse(__moment(cell));
    if (typeof other !== "string" || !ISO_DATE.test(other)) return cell.value;
    return other.length > 10 && ISO_DATE.test(cell.value) ? cell.value : cell.date();
  }

  // Two cells in the form in which one can be more than the other.
  function ordered(left, right) {
    const cells = [left, right];
    const both = (reading) => cells.every((cell) => isRead(cell.readings[reading]));
    if (cells.some((cell) => cell.readings.number === "")) return [NaN, NaN];
    if (both("measurement")) {
      const [first, second] = cells.map((cell) => quantity(cell.readings.measurement));
      if (first.family && first.family === second.family) return [converted(first, 1), converted(second, 1)];
      if (first.family && second.family && first.amount && second.amount) {
        throw new Unusable(`compares a ${first.family} with a ${second.family}`);
      }
      if (!first.amount || !second.amount) return [first.amount, second.amount];
    }
    if (both("number")) return [left.valueOf(), right.valueOf()];
    if (cells.every((cell) => ISO_DATE.test(cell.value))) return [left.value, right.value];
    if (both("date")) return [left.date(), right.date()];
    if (cells.some((cell) => isRead(cell.readings.number) || isRead(cell.readings.measurement))) return cells.map(Number);
    if (cells.some((cell) => isRead(cell.readings.date) || /^\d+([-./])\d+\1\d+/.test(cell.value))) {
      return [left.date(), right.date()];
    }
    return cells.some((cell) => NUMERAL.test(cell.value)) ? cells.map(Number) : [left.value, right.value];
  }

  globalThis.__compare = (left, operator, right) => {
    const isOrdering = operator[0] === "<" || operator[0] === ">";
    if (left instanceof Cell && right instanceof Cell) {
      [left, right] = isOrdering ? ordered(left, right) : [left.value, right.value];
    } else if (left instanceof Cell) {
      left = beside(left, right, isOrdering);
    } else if (right instanceof Cell) {
      right = beside(right, left, isOrdering);
    }
    switch (operator) {
      case "===": return left === right;
      case "!==": return left !== right;
      case "==": return left == right;
      case "!=": return left != right;
      case "<": return left < right;
      case "<=": return left <= right;
      case ">": return left > right;
      default: return left >= right;
    }
  };

  // isNaN asks whether a cell is a number, so a word is an answer there and no error.
  globalThis.__orNaN = (operand) => {
    try {
      const value = operand();
      return value instanceof Cell ? value.valueOf() : value;
    } catch (error) {
      if (error instanceof NoNumber && !DECIMAL.test(error.text) && !FOREIGN.test(error.reason)) return NaN;
      throw error;
    }
  };

  // A text for Date, which would take 04/05/2026 for 5 April in any file.
  globalThis.__moment = (cell) => {
    if (!(cell instanceof Cell)) return cell;
    const { value, readings } = cell;
    if (ISO_DATE.test(value) || (!isRead(readings.date) && /\p{L}{3}/u.test(value))) return value;
    const [time] = /\d{1,2}:\d\d.*/.exec(value) ?? [];
    return time ? `${cell.date().replaceAll("-", "/")} ${time}` : cell.date();
  };

  return { Cell, converted, isRead, quantity, unitOf };
}
