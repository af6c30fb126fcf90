// An a[data-trace], or a click in the cell around it, opens that trace's page in a panel beside this one.
(() => {
  const CELL = "td, dl > div";
  const panel = document.createElement("dialog");
  panel.className = "trace-panel";
  panel.tabIndex = -1;
  panel.setAttribute("aria-labelledby", "trace-title");
  panel.innerHTML = `
    <header>
      <div class="btn-list">
        <button class="btn btn-sm" data-part="back">Back</button>
        <a class="btn btn-sm btn-quiet ms-auto" data-part="page">Open as a page</a>
        <button class="btn btn-sm" data-part="close">Close</button>
      </div>
      <h2 id="trace-title" data-part="title"></h2>
      <div class="page-top-subtitle text-secondary" data-part="subtitle"></div>
    </header>
    <div data-part="body"></div>`;
  const part = (name) => panel.querySelector(`[data-part="${name}"]`);
  let opener, request, trail = [];

  async function show(urls) {
    const url = urls.at(-1);
    request?.abort();
    const { signal } = (request = new AbortController());
    document.body.classList.add("is-tracing");
    const text = await fetch(url, { signal }).then((response) => response.text()).catch(() => "");
    if (signal.aborted) return;
    document.body.classList.remove("is-tracing");
    const page = new DOMParser().parseFromString(text, "text/html");
    // The sign-in page, or an error, is best seen whole.
    if (!page.getElementById("trace")) return location.assign(url);
    trail = urls;
    for (const sheet of page.querySelectorAll("link[rel=stylesheet]")) {
      if (![...document.styleSheets].some(({ href }) => href === sheet.href)) document.head.append(sheet);
    }
    part("title").textContent = page.querySelector("h1").textContent;
    part("subtitle").replaceChildren(...page.querySelector(".page-top-subtitle").childNodes);
    part("body").replaceChildren(page.getElementById("trace"));
    part("page").href = url;
    part("back").hidden = trail.length < 2;
    document.body.append(panel);
    panel.show();
    panel.focus();
    opener.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  function choose(link) {
    opener?.removeAttribute("aria-current");
    opener = link;
    opener?.setAttribute("aria-current", "true");
  }

  function close() {
    request?.abort();
    document.body.classList.remove("is-tracing");
    const hadFocus = panel.contains(document.activeElement);
    panel.remove();
    panel.removeAttribute("open");
    if (hadFocus) opener.focus();
    choose(null);
  }

  function linkAt(target) {
    if (target.closest("a, button, summary")) return target.closest("a[data-trace]");
    return getSelection().isCollapsed && target.closest(CELL)?.querySelector("a[data-trace]");
  }

  document.addEventListener("click", (event) => {
    const link = linkAt(event.target);
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    if (panel.contains(link)) return show([...trail, link.href]);
    choose(link);
    link.focus({ preventScroll: true });
    show([link.href]);
  });
  document.addEventListener("keydown", ({ key }) => key === "Escape" && opener && close());
  part("close").addEventListener("click", close);
  part("back").addEventListener("click", () => show(trail.slice(0, -1)));

  // A grid is one stop for Tab, and the arrow keys move within it.
  const rows = [...document.querySelectorAll(".grid-table tr:has([data-trace])")].map((row) => [...row.querySelectorAll("[data-trace]")]);
  let stop = rows[0]?.[0];
  for (const link of rows.flat().slice(1)) link.tabIndex = -1;
  const table = stop?.closest("table");
  table?.addEventListener("focusin", ({ target }) => {
    stop.tabIndex = -1;
    (stop = target).tabIndex = 0;
  });
  table?.addEventListener("keydown", (event) => {
    const y = rows.findIndex((row) => row.includes(stop));
    const row = rows[y], x = row.indexOf(stop);
    const moves = { ArrowLeft: row[x - 1], ArrowRight: row[x + 1], ArrowUp: rows[y - 1]?.[x], ArrowDown: rows[y + 1]?.[x], Home: row[0], End: row.at(-1) };
    if (!moves[event.key] || event.altKey || event.metaKey) return;
    event.preventDefault();
    moves[event.key].focus();
  });
})();
