// A rule's card shows only the fields of its operation, and a value is offered the options of its property.
(() => {
  const form = document.querySelector("[data-editor]");

  function showFields(card) {
    const op = card.querySelector("[name$='.op']").value;
    const calculation = op === "math" && card.querySelector("[name$='.operation']").value;
    for (const part of card.querySelectorAll("[data-ops]")) {
      const { ops, except } = part.dataset;
      // What is disabled is not posted, but is still there if the operation is chosen again.
      part.hidden = part.disabled = !ops.split(" ").includes(op) || Boolean(except?.split(" ").includes(calculation));
    }
  }
  const showAll = () => form.querySelectorAll("#transform-rules .row-cards > .rows > ol > li").forEach(showFields);
  showAll();
  form.addEventListener("input", showAll);

  form.addEventListener("focusin", ({ target }) => {
    if (!target.matches("[list^=suggest-options]")) return;
    const property = ".row-fields > .field > [list=suggest-targets]";
    const slug = target.closest(`li:has(> ${property})`).querySelector(property).value.trim();
    target.setAttribute("list", `suggest-options-${slug}`);
  });
})();
