// Hands a page's result back to the LMS around it.
document.querySelector("form[data-send]")?.submit();
document.querySelector("[data-close]")?.addEventListener("click", () => {
  (window.opener ?? window.parent).postMessage({ subject: "org.imsglobal.lti.close" }, "*");
});
