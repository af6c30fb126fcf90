// A drop zone names its file, and its form shows that it is being sent.
for (const zone of document.querySelectorAll(".drop-zone")) {
  const input = zone.querySelector("input");
  const showFile = () => {
    zone.classList.toggle("has-file", input.files.length > 0);
    zone.querySelector("[data-file-name]").textContent = input.files[0]?.name ?? "";
  };

  input.addEventListener("change", showFile);
  for (const type of ["dragenter", "dragleave", "drop"]) {
    input.addEventListener(type, () => zone.classList.toggle("is-dragged-over", type === "dragenter"));
  }
  input.form.addEventListener("submit", () => input.form.classList.add("is-sending"));
  addEventListener("pageshow", (event) => (event.persisted ? location.reload() : showFile()));
}
