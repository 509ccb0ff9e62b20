// The treemap. Its layout comes ready made; a tile names a file by row, or a group by a negative number.

const groups = content.map.groups.map(([path, risk, lines, files, isFolder], at) => (
  { path, risk, lines, files, isFolder, view: content.map.views[at] }
));
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** The folders that have a view, from the root down to the one asked for. */
function trailTo(path) {
  const above = groups.filter((group, at) => !at || (group.view && path.startsWith(group.path)));
  return above.sort((a, b) => a.path.length - b.path.length);
}

function describe(node) {
  const risk = `${content.riskTitle.toLowerCase()} ${node.risk[0]}`;
  if (node.row !== undefined) return `${node.path}: ${risk}${node.flagged ? ", flagged" : ""}; ${node.why}`;
  const what = count(node.files, node.isFolder ? "file" : "other file");
  return `${node.path || "All files"}: ${what}, ${count(node.lines, "line")}, highest ${risk}`;
}

function tile([number, x, y, width, height, isOpen], parents) {
  const node = number < 0 ? groups[~number] : files[number];
  while (!node.path.startsWith(parents.at(-1))) parents.pop();
  const name = node.path.slice(parents.at(-1).length) || count(node.files, "other file");
  if (isOpen) parents.push(node.path);
  const element = make("a", {
    href: linkTo(number < 0 ? { folder: node.path } : { file: node.path }),
    class: isOpen ? "tile open" : `tile level-${node.risk[1]}${node.isFolder ? " closed" : ""}`,
    "aria-label": describe(node),
    title: describe(node),
    tabindex: -1,
  });
  if (isOpen || (width > 47 && height > 15)) {
    element.append(make("span", {}, node.flagged ? `▲ ${name}` : name));
    if (!isOpen && height > 34) element.append(make("small", {}, node.risk[0]));
  } else if (node.flagged) element.append(make("span", { class: "mark" }, "▲"));
  const [fullWidth, fullHeight] = content.map.size;
  Object.assign(element.style, {
    left: `${(100 * x) / fullWidth}%`,
    top: `${(100 * y) / fullHeight}%`,
    width: `${(100 * width) / fullWidth}%`,
    height: `${(100 * height) / fullHeight}%`,
  });
  return element;
}

function showMap(path) {
  const trail = trailTo(path), map = byId("map"), hadFocus = map.contains(document.activeElement);
  const parents = [trail.at(-1).path];
  map.replaceChildren(...trail.at(-1).view.map((entry) => tile(entry, parents)));
  map.firstChild.tabIndex = 0;
  if (hadFocus) map.firstChild.focus({ preventScroll: true });
  const paths = trail.map((group) => group.path);
  if (path.length > paths.at(-1).length) paths.push(path);
  byId("crumbs").replaceChildren(...paths.map((folder, at) => make(
    "a",
    { href: linkTo({ folder: at ? folder : "" }), "aria-current": at === paths.length - 1 },
    (at ? folder.slice(paths[at - 1].length) : folder).slice(0, -1) || "All files",
  )));
  byId("pointed").textContent = describe(trail.at(-1));
}

/** The nearest tile in a direction. An open folder stands where its title is. */
function neighbour(from, [dx, dy]) {
  const boxOf = (element) => (element.matches(".open") ? element.firstChild : element).getBoundingClientRect();
  const here = boxOf(from);
  let best, least = Infinity;
  for (const other of byId("map").children) {
    const box = boxOf(other);
    const ahead = dx > 0 ? box.left - here.right : dx < 0 ? here.left - box.right
      : dy > 0 ? box.top - here.bottom : here.top - box.bottom;
    const aside = dx ? Math.max(box.top - here.bottom, here.top - box.bottom)
      : Math.max(box.left - here.right, here.left - box.right);
    const distance = ahead + 4 * Math.max(aside + 1, 0);
    if (other !== from && ahead > -1 && distance < least) [best, least] = [other, distance];
  }
  return best;
}

function setUpMap() {
  const map = byId("map");
  map.onkeydown = (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key in ARROWS) neighbour(event.target, ARROWS[event.key])?.focus();
    else if (event.key === "Escape") byId("crumbs").lastChild.previousSibling?.click();
    else return;
    event.preventDefault();
  };
  const point = ({ target }) => {
    const pointed = target.closest(".tile");
    if (pointed) byId("pointed").textContent = pointed.title;
  };
  map.onmouseover = point;
  map.addEventListener("focusin", (event) => {
    map.querySelector('[tabindex="0"]').tabIndex = -1;
    event.target.tabIndex = 0;
    point(event);
  });
  const steps = [`< ${content.levels[0]}`, ...content.levels.map((level) => `${level}+`)];
  byId("legend").append(content.riskTitle, ...steps.map((text, level) => badge([text, level])));
}
