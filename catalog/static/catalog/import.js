// The shop never stores a file, so each preview sends it anew. Fetching the next page in place keeps the
// file chosen. Without this script the forms work the same, and the seller chooses the file again.

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.id !== "import-form") return;
  event.preventDefault();
  const button = form.querySelector("[type=submit]");
  button.disabled = true;
  button.value = button.dataset.busy;
  try {
    const response = await fetch(form.action, { method: "POST", body: new FormData(form) });
    const next = new DOMParser().parseFromString(await response.text(), "text/html");
    next.querySelector("#import-form [type=file]").files = form.elements.file.files;
    for (const part of ["#content-start", ".breadcrumbs"]) {
      document.querySelector(part).replaceWith(next.querySelector(part));
    }
    document.title = next.title;
    history.replaceState(null, "", response.url);
    document.querySelector("#content-start").focus();
    scrollTo(0, 0);
  } catch {
    form.submit(); // it was not a page of ours, so let the browser show what went wrong
  }
});

// Import would apply the preview as it was made, without the change.
document.addEventListener("change", (event) => {
  const confirm = document.querySelector("#import-confirm");
  if (confirm && event.target.form?.id === "import-form") {
    confirm.disabled = true;
    document.querySelector("#import-outdated").hidden = false;
  }
});
