// A preview's answer also says what each builder has written, which is where its JavaScript mode starts from.
new MutationObserver(() => {
  const written = JSON.parse(document.getElementById("written")?.textContent || "{}");
  for (const [name, text] of Object.entries(written)) {
    const field = document.getElementById(name);
    const builder = field?.closest(".builder");
    if (!builder || builder.querySelector("select").value === "code") continue;
    field.value = text;
    builder.querySelector("[data-written]")?.replaceChildren(text);
  }
}).observe(document.getElementById("preview"), { childList: true });
