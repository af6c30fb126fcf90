// Light or dark: the system's choice, unless the toggle chose the other. Runs before the first paint.
(() => {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const root = document.documentElement;
  const systemTheme = () => (system.matches ? "dark" : "light");
  const apply = () => (root.dataset.bsTheme = localStorage.getItem("theme") ?? systemTheme());

  apply();
  system.addEventListener("change", apply);
  document.addEventListener("click", (event) => {
    if (!event.target.closest("[data-theme-toggle]")) return;
    const chosen = root.dataset.bsTheme === "dark" ? "light" : "dark";
    if (chosen === systemTheme()) localStorage.removeItem("theme");
    else localStorage.setItem("theme", chosen);
    apply();
  });
})();
