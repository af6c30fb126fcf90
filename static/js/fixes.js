// Keeps the answers to a file's fixes through a save, a reload and Back, and counts those that a save would apply.
(() => {
  const form = () => document.getElementById("fix-form");
  const fields = () => [...document.querySelectorAll(".fix :is(select, input):not([type=hidden])")];
  const stateOf = (field) => (field.type === "checkbox" ? "checked" : "value");
  // A fix's fields have the same names in every check of one file.
  const store = () => `fixes ${form().dataset.feed}`;
  const kept = () => JSON.parse(sessionStorage.getItem(store()) ?? "{}");
  const isOffered = (field, value) => !field.options || [...field.options].some((option) => option.value === value);
  // The text box under a choice is a part of that answer.
  const isAnswer = (field) => field[stateOf(field)] && !field.closest(".fix-text");
  const restored = new WeakSet();

  function count() {
    const answers = fields().filter(isAnswer);
    const text = answers.length ? `${answers.length} answer${answers.length > 1 ? "s" : ""} to save` : "Nothing is chosen yet";
    const label = document.getElementById("fix-count");
    if (label.textContent !== text) label.textContent = text;
    const own = kept();
    const approve = document.querySelector("button[name=digest]");
    if (!approve) return;
    if (answers.some((field) => field.name in own)) {
      approve.dataset.confirm = "Your answers are not saved, so this load does not use them. Approve it as it stands?";
    } else delete approve.dataset.confirm;
  }

  function restore() {
    const fresh = form() ? fields().filter((field) => !restored.has(field)) : [];
    if (!fresh.length) return;
    const own = kept();
    for (const field of fresh) {
      restored.add(field);
      if (field.name in own && isOffered(field, own[field.name])) field[stateOf(field)] = own[field.name];
    }
    count();
    fresh.find((field) => field.matches(".is-invalid"))?.focus();
  }

  function keep({ target }) {
    if (!fields().includes(target)) return;
    sessionStorage.setItem(store(), JSON.stringify({ ...kept(), [target.name]: target[stateOf(target)] }));
    count();
  }

  document.addEventListener("input", keep);
  document.addEventListener("change", keep);
  // Most fixes arrive after the page.
  new MutationObserver(restore).observe(document.getElementById("main"), { childList: true, subtree: true });
  restore();
})();
