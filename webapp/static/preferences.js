// Theme and language. Loaded before the page is drawn, so that a dark one never flashes white.
{
  const system = matchMedia("(prefers-color-scheme: dark)");
  const applyTheme = () => {
    const chosen = localStorage.getItem("theme") ?? "auto";
    document.documentElement.dataset.chosenTheme = chosen;
    document.documentElement.dataset.bsTheme = chosen === "auto" ? (system.matches ? "dark" : "light") : chosen;
  };
  applyTheme();
  system.addEventListener("change", applyTheme);
  addEventListener("storage", applyTheme);

  addEventListener("click", ({ target }) => {
    const { theme, language } = target.closest("[data-theme], [data-language]")?.dataset ?? {};
    if (theme) {
      localStorage.setItem("theme", theme);
      applyTheme();
    } else if (language) {
      document.cookie = `netledger_language=${language};path=/;max-age=31536000;samesite=lax`;
      location.replace(location.href.split("#")[0]);
    }
  });
}
