// What every htmx request needs: the CSRF token, and something better than a whole page swapped into a fragment.
(() => {
  const notice = document.getElementById("request-failed");

  document.addEventListener("htmx:config:request", ({ detail: { ctx } }) => {
    ctx.request.headers["X-CSRFToken"] = document.getElementById("main").dataset.csrfToken;
  });

  document.addEventListener("htmx:before:response", (event) => {
    const { raw } = event.detail.ctx.response;
    const signedOut = raw.redirected && new URL(raw.url).searchParams.has("next");
    notice.hidden = raw.status < 500;
    if (signedOut || !notice.hidden) event.preventDefault();
    if (signedOut) location.reload();
  });

  document.addEventListener("htmx:error", ({ detail }) => {
    if (detail.error?.name !== "AbortError") notice.hidden = false;
  });
})();
