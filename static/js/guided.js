// The guide's pages are drawn again after every change. This keeps a person's place in them, and what is typed.
(() => {
  const form = document.getElementById("guide");
  let opened = [];

  form.addEventListener("htmx:before:swap", () => {
    opened = [...form.querySelectorAll("details[open]")].map((details) => details.id);
  });
  form.addEventListener("htmx:after:swap", () => {
    for (const id of opened) document.getElementById(id)?.setAttribute("open", "");
  });

  // A change is kept by the request that redraws the page. This keeps a text that is still being typed.
  let typing;
  const keep = () => {
    if (typing) navigator.sendBeacon(location.href, new URLSearchParams([...new FormData(form), ["keep", ""]]));
    typing = clearTimeout(typing);
  };
  form.addEventListener("input", ({ target }) => {
    typing = clearTimeout(typing);
    if (target.type !== "text") return;
    if (form.method === "get") history.replaceState(history.state, "", `?${new URLSearchParams(new FormData(form))}`);
    else typing = setTimeout(keep, 300);
  });
  for (const type of ["change", "sending"]) form.addEventListener(type, () => (typing = clearTimeout(typing)));
  addEventListener("beforeunload", keep);

  const showQuestion = () => {
    const field = form.querySelector(".is-invalid");
    if (field?.matches("input, select")) field.closest("details")?.setAttribute("open", "");
    field?.scrollIntoView({ block: "center" });
    field?.focus();
  };
  form.addEventListener("click", ({ target }) => target.closest("[data-next-question]") && showQuestion());
  if ("refused" in form.dataset) showQuestion();
})();
