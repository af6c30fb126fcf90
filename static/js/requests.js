// What every request needs: a session, its CSRF token, and a page that keeps what was typed when either has gone.
(() => {
  const notice = document.getElementById("request-failed");
  const main = document.getElementById("main");
  const signInTemplate = document.getElementById("sign-in");
  const { sessionUrl, loginUrl } = signInTemplate.dataset;

  const csrfCookie = () => document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1];
  let cookieOfPage = csrfCookie();

  // Signing in, here or in another tab, makes the page's token void.
  async function isSignedIn() {
    const { isSignedIn, csrfToken } = await (await fetch(sessionUrl)).json();
    main.dataset.csrfToken = csrfToken;
    if (csrfCookie() !== cookieOfPage) {
      cookieOfPage = csrfCookie();
      for (const field of document.getElementsByName("csrfmiddlewaretoken")) field.value = csrfToken;
    }
    return isSignedIn;
  }

  // Resolves to whether the user has signed in.
  function askToSignIn() {
    const dialog = document.body.appendChild(signInTemplate.content.querySelector("dialog").cloneNode(true));
    dialog.addEventListener("submit", async (event) => {
      if (event.submitter.value !== "sign-in") return;
      event.preventDefault();
      const body = new FormData(event.target);
      await isSignedIn();
      const headers = { "X-CSRFToken": main.dataset.csrfToken };
      const answer = await fetch(loginUrl, { method: "POST", body, headers, redirect: "manual" });
      if (await isSignedIn()) return dialog.close("signed-in");
      const refusal = answer.ok ? "This username and password do not match." : "Too many tries. Wait a while.";
      dialog.querySelector("[data-error]").textContent = refusal;
    });
    dialog.showModal();
    return new Promise((resolve) => dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "signed-in");
    }));
  }

  let asking = null;
  const haveSession = () => (asking ??= isSignedIn().then((yes) => yes || askToSignIn()).finally(() => (asking = null)));

  // A form is sent once its session is known to stand. More clicks meanwhile, or just after, send nothing.
  const DOUBLE_CLICK_MS = 1000;
  const sending = new WeakSet();
  addEventListener("submit", async (event) => {
    const { target: form, submitter } = event;
    if (event.defaultPrevented || form.getAttribute("method") !== "post") return;
    event.preventDefault();
    const clicked = submitter ?? form;
    if (sending.has(clicked)) return;
    sending.add(clicked);
    try {
      if ("signsOut" in form.dataset && !(await isSignedIn())) location.assign(loginUrl);
      else if (await haveSession()) send(form, submitter);
    } catch {
      notice.hidden = false;
      notice.scrollIntoView({ block: "center" });
    }
    setTimeout(() => sending.delete(clicked), DOUBLE_CLICK_MS);
  });

  function send(form, button) {
    const pressed = Object.assign(document.createElement("input"), { type: "hidden", name: button?.name ?? "", value: button?.value });
    const action = form.getAttribute("action") ?? "";
    form.append(pressed);
    form.setAttribute("action", button?.getAttribute("formaction") ?? action);
    form.dispatchEvent(new Event("sending"));
    form.submit();
    form.setAttribute("action", action);
    pressed.remove();
  }

  document.addEventListener("htmx:config:request", ({ detail: { ctx } }) => {
    ctx.request.headers["X-CSRFToken"] = main.dataset.csrfToken;
  });

  // A further poll would start the move again, and the first would have used up the news that it brings.
  let isMovingOn = false;
  document.addEventListener("htmx:before:request", (event) => {
    if (isMovingOn) event.preventDefault();
  });

  let hasDeclined = false;
  document.addEventListener("htmx:before:response", async (event) => {
    const { response: { raw }, sourceElement, sourceEvent } = event.detail.ctx;
    // A page that moves on by itself gives up its place in the history, or Back would lead forward again.
    if (sourceElement.id === "poll" && raw.headers.has("HX-Redirect")) {
      event.preventDefault();
      isMovingOn = true;
      return location.replace(raw.headers.get("HX-Redirect"));
    }
    const signedOut = raw.redirected && new URL(raw.url).searchParams.has("next");
    const hasOldToken = raw.status === 403 && csrfCookie() !== cookieOfPage;
    notice.hidden = raw.status < 500;
    if (signedOut || hasOldToken || !notice.hidden) event.preventDefault();
    const isClick = sourceEvent?.type === "submit";
    if (!(signedOut || hasOldToken) || (hasDeclined && !isClick)) return;
    hasDeclined = !(await haveSession());
    if (isClick && !hasDeclined) sourceElement.requestSubmit();
  });

  document.addEventListener("htmx:error", ({ detail }) => {
    if (detail.error?.name !== "AbortError") notice.hidden = false;
  });
})();
