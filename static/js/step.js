// Under a filter, the cell that a row is listed for may lie far to the right.
(() => {
  const marks = { issues: ".is-error, .is-warning", changed: ".is-changed" }[new URLSearchParams(location.search).get("show")];
  const frame = document.querySelector(".grid-frame");
  const cell = marks && frame?.querySelector(marks);
  if (cell) frame.scrollLeft = cell.getBoundingClientRect().right - frame.getBoundingClientRect().right;
})();
