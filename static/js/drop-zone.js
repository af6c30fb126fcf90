// A drop zone names its file, and its form shows that it is being sent.
for (const zone of document.querySelectorAll(".drop-zone")) {
  const input = zone.querySelector("input");
  const showFile = () => {
    zone.classList.toggle("has-file", input.files.length > 0);
    zone.querySelector("[data-file-name]").textContent = [...input.files].map((file) => file.name).join(", ");
  };

  input.addEventListener("change", () => {
    showFile();
    if ("sendsAtOnce" in zone.dataset && input.files.length) input.form.requestSubmit();
  });
  for (const type of ["dragenter", "dragleave", "drop"]) {
    input.addEventListener(type, () => zone.classList.toggle("is-dragged-over", type === "dragenter"));
  }
  input.form.addEventListener("sending", () => input.form.classList.add("is-sending"));
  addEventListener("pageshow", (event) => (event.persisted ? location.reload() : showFile()));
}
