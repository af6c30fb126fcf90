const inbox = document.getElementById("inbox");

inbox?.addEventListener("change", ({ target }) => {
  const boxes = [...inbox.querySelectorAll("[name=selected]")];
  if (target.id === "select-all") boxes.forEach((box) => (box.checked = target.checked));
  document.getElementById("select-all").checked = boxes.every((box) => box.checked);
});

// Enter in a replacement maps its own item.
inbox?.addEventListener("keydown", ({ key, target }) => {
  if (key === "Enter" && target.matches(".inbox-decision input")) target.parentElement.querySelector("[name=map]").click();
});

// Deciding one item draws the page anew. The choices made on the others come back.
if (inbox) {
  const store = `inbox ${location.pathname}`;
  const kept = JSON.parse(sessionStorage.getItem(store) ?? "{}");
  const nameOf = (field) => (field.name === "selected" ? `selected-${field.value}` : field.name);
  const stateOf = (field) => (field.name === "selected" ? "checked" : "value");
  const fields = inbox.querySelectorAll("[name=selected], [name^=to-]");
  for (const field of fields) if (nameOf(field) in kept) field[stateOf(field)] = kept[nameOf(field)];
  sessionStorage.removeItem(store);
  inbox.addEventListener("sending", () => {
    sessionStorage.setItem(store, JSON.stringify(Object.fromEntries([...fields].map((field) => [nameOf(field), field[stateOf(field)]]))));
  });
}
