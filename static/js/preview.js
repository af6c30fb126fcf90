// A preview's answer also says what each builder has written. Its JavaScript mode starts from that,
// unless the field holds someone's own code, typed after the builder's last change.
(() => {
  const CODE = "[data-mode=code] :is(input, textarea)";
  const preview = document.getElementById("preview");
  const modeOf = (part) => part.closest(".builder").querySelector("select");
  const ownCode = new WeakSet([...document.querySelectorAll(CODE)].filter((field) => modeOf(field).value === "code"));
  // The mode in which a builder was last changed, while its code may be older than that.
  const changedIn = new WeakMap();

  document.addEventListener("input", (event) => {
    const builder = event.target.closest(".builder");
    if (!builder) return;
    const [mode, code] = [modeOf(builder), builder.querySelector(CODE)];
    if (event.target === code) ownCode.add(code);
    else if (mode.value !== "code") changedIn.set(builder, mode.value);
    else if (changedIn.has(builder) && !ownCode.has(code)) writeThenShowCode(builder, mode, code);
    if (event.target !== code && event.target !== mode) ownCode.delete(code);
  }, true);

  // The builder stays in its mode until the code is there, so that a save meanwhile loses nothing.
  async function writeThenShowCode(builder, mode, code) {
    mode.value = changedIn.get(builder);
    const body = new FormData(mode.form);
    body.set("show", "written");
    const written = await (await fetch(preview.dataset.url, { method: "POST", body })).json();
    code.value = written[code.name];
    changedIn.delete(builder);
    mode.value = "code";
  }

  new MutationObserver(() => {
    const written = JSON.parse(document.getElementById("written")?.textContent || "{}");
    for (const [name, text] of Object.entries(written)) {
      const field = document.getElementById(name);
      if (!field || modeOf(field).value === "code") continue;
      if (!ownCode.has(field)) field.value = text;
      field.closest(".builder").querySelector("[data-written]")?.replaceChildren(text);
    }
  }).observe(preview, { childList: true });
})();
