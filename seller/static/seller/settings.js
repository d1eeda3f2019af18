// The proxy would refuse a large upload with a bare page, and all that was typed would go with it.
const upload = document.querySelector("[data-most-bytes]");
upload.addEventListener("change", () => {
  const tooLarge = upload.files[0]?.size > Number(upload.dataset.mostBytes);
  upload.setCustomValidity(tooLarge ? upload.dataset.tooLarge : "");
  if (tooLarge) {
    upload.reportValidity();
    upload.value = "";
    upload.addEventListener("blur", () => upload.setCustomValidity(""), { once: true });
  }
});
