// Puts the page together, and follows the address.

let shownFolder;

function follow() {
  const { folder = "", file, line } = place();
  if (folder !== shownFolder) {
    shownFolder = folder;
    showMap(folder);
    showFiles();
    showPlan();
  }
  if (filesByPath.has(file)) showFile(filesByPath.get(file), Number(line));
  else byId("file").close();
}

function closeFile(event) {
  event.preventDefault();
  location.hash = linkTo({});
}

byId("no-script").remove();
byId("flagged-line").textContent = content.flagged;
byId("plan-line").textContent = `${content.planLine} The most fixes expected for each line read come first.`;
byId("notes").append(...content.notes.map((note) => make(
  "p", {}, note.split("`").map((text, at) => (at % 2 ? make("code", {}, text) : text)),
)));
byId("filter").oninput = byId("only-flagged").onchange = showFiles;
byId("close").onclick = byId("file").oncancel = closeFile;
byId("theme").onclick = () => {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
};
addEventListener("hashchange", follow);
setUpMap();
showComparison();
follow();
