// Adds, removes and moves the rows of forms/rows.html. Rows are posted in the page's order, whatever their numbers.
(() => {
  // Higher than the number of any row on the page, even one that came back from a refused save.
  let nextNumber = Date.now();

  // Each returns what takes the focus.
  const actions = {
    add(button) {
      const group = button.closest("[data-rows]");
      const list = group.querySelector(":scope > ol");
      const blank = group.querySelector(":scope > template").innerHTML;
      list.insertAdjacentHTML("beforeend", blank.replaceAll(group.dataset.rows, nextNumber++));
      return list.lastElementChild.querySelector("input, select");
    },
    remove(button, row) {
      const add = row.closest("[data-rows]").querySelector(":scope > button");
      row.remove();
      return add;
    },
    up(button, row) {
      row.previousElementSibling?.before(row);
      return button;
    },
    down(button, row) {
      row.nextElementSibling?.after(row);
      return button;
    },
  };

  document.addEventListener("click", (event) => {
    const button = event.target.closest("[data-row-action]");
    if (!button) return;
    // Taken first, since a button may remove itself.
    const changed = button.closest("[data-rows]");
    actions[button.dataset.rowAction](button, button.closest("li")).focus();
    changed.dispatchEvent(new Event("input", { bubbles: true }));
  });

  // A long list has a search box. The rows that it hides are still posted.
  for (const search of document.querySelectorAll("[data-rows] > [type=search]")) {
    const matches = (input) => input.value.toLowerCase().includes(search.value.toLowerCase());
    const filter = () => {
      for (const row of search.nextElementSibling.children) row.hidden = ![...row.querySelectorAll("input")].some(matches);
    };
    search.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
    search.addEventListener("input", (event) => {
      event.stopPropagation();
      filter();
    });
    // It may have been typed in before this script arrived.
    if (search.value) filter();
  }
})();
