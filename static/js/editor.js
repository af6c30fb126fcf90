// A form with data-editor shows its errors and a link's target, even in folded sections,
// and is not left with unsaved changes by accident.
for (const form of document.querySelectorAll("[data-editor]")) {
  for (const section of form.querySelectorAll("details:has(.field-error)")) section.open = true;
  const showTarget = () => {
    const target = document.getElementById(location.hash.slice(1));
    target?.closest("details")?.toggleAttribute("open", true);
    // A builder may hide the field that it writes.
    target?.closest(".builder")?.scrollIntoView({ block: "center" });
  };
  showTarget();
  addEventListener("hashchange", showTarget);
  form.querySelector(".is-invalid")?.focus();

  form.addEventListener("input", () => form.toggleAttribute("data-unsaved", true));
  // Submitting also starts a download, which leaves the form as unsaved as it was.
  let isSubmitting = false;
  form.addEventListener("sending", () => (isSubmitting = true));
  addEventListener("beforeunload", (event) => {
    if (form.hasAttribute("data-unsaved") && !isSubmitting) event.preventDefault();
    isSubmitting = false;
  });
}
