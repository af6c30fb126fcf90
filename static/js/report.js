document.querySelector("[data-print]")?.addEventListener("click", () => print());

// Paper is light, whatever the screen is.
let theme;
addEventListener("beforeprint", () => {
  theme = document.documentElement.dataset.bsTheme;
  document.documentElement.dataset.bsTheme = "light";
});
addEventListener("afterprint", () => (document.documentElement.dataset.bsTheme = theme));
