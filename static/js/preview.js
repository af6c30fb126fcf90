// A preview's answer also says what each builder has written. Its JavaScript mode starts from that,
// unless the field holds someone's own code.
(() => {
  const CODE = "[data-mode=code] :is(input, textarea)";
  const isInCodeMode = (field) => field.closest(".builder").querySelector("select").value === "code";
  const ownCode = new WeakSet([...document.querySelectorAll(CODE)].filter(isInCodeMode));
  document.addEventListener("input", ({ target }) => target.matches(CODE) && ownCode.add(target));

  new MutationObserver(() => {
    const written = JSON.parse(document.getElementById("written")?.textContent || "{}");
    for (const [name, text] of Object.entries(written)) {
      const field = document.getElementById(name);
      if (!field || isInCodeMode(field)) continue;
      if (!ownCode.has(field)) field.value = text;
      field.closest(".builder").querySelector("[data-written]")?.replaceChildren(text);
    }
  }).observe(document.getElementById("preview"), { childList: true });
})();
