// A new filter shows only the fields that its operator needs. What is disabled is not sent.
function showFilterFields() {
  const form = document.querySelector(".new-filter");
  if (!form) return;
  const operator = form.elements.operator.value;
  const show = (selector, isShown) => form.querySelectorAll(selector).forEach((field) => (field.hidden = field.disabled = !isShown));
  show("[data-value]", !["empty", "filled", "invalid"].includes(operator));
  show("[data-second-value]", operator === "between");
}
document.addEventListener("change", showFilterFields);
new MutationObserver(showFilterFields).observe(document.querySelector("main"), { childList: true, subtree: true });
showFilterFields();

// The neighbour moves, so that the button keeps the focus.
document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-move]");
  const row = button?.closest("li");
  if (button?.dataset.move === "up" && row.previousElementSibling) row.after(row.previousElementSibling);
  if (button?.dataset.move === "down" && row.nextElementSibling) row.before(row.nextElementSibling);
});
