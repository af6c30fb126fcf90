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
