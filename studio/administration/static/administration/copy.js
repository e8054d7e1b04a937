document.getElementById("copy").addEventListener("click", ({ target }) => {
  document.getElementById("once").select();
  // Unlike navigator.clipboard, this also works without HTTPS.
  target.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
});
