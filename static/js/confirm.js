// A submit button with data-confirm asks its question before the form is sent.
(() => {
  const dialog = document.getElementById("confirm");
  const yes = dialog.querySelector("[value=yes]");
  let confirmed = null;

  document.addEventListener("submit", (event) => {
    const button = event.submitter;
    if (!button?.dataset.confirm || button === confirmed) return;
    event.preventDefault();
    event.stopPropagation();
    document.getElementById("confirm-question").textContent = button.dataset.confirm;
    yes.textContent = button.textContent.trim();
    dialog.returnValue = "";
    dialog.onclose = () => {
      if (dialog.returnValue !== "yes") return;
      confirmed = button;
      button.form.requestSubmit(button);
      confirmed = null;
    };
    dialog.showModal();
  }, true);
})();
