// The result's data, and the small parts that the page is made of.
// Text enters the page only as text nodes and attribute values: nothing is ever parsed as HTML.

const data = JSON.parse(document.getElementById("data").textContent);

const TONES = new Map([
  ...data.tones,
  ["pass", "good"],
  ["fail", "bad"],
  ["inconclusive", "doubtful"],
  ["refusal", "doubtful"],
  ["no source", "none"],
  ["oracle accepts", "good"],
  ["oracle rejects", "bad"],
  ["warning", "doubtful"],
  ["waived", "doubtful"],
]);
const toneOf = (verdict) => TONES.get(verdict) ?? "neutral";
// From the least to the most in need of attention.
const SEVERITY = ["none", "neutral", "good", "doubtful", "bad"];
const severityOf = (verdict) => SEVERITY.indexOf(toneOf(verdict));

const isShown = (value) => value !== null && value !== undefined && value !== false;

// An attribute named `on…` is a listener. A child may be a list, and null, undefined and false are left out.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (isShown(value)) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (isShown(child)) node.append(child);
  return node;
}
const el = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function replace(node, ...children) {
  node.replaceChildren();
  fill(node, {}, children);
}

const button = (label, onclick, attributes = {}) => el("button", { type: "button", onclick, ...attributes }, label);
const badge = (verdict) => el("span", { class: `badge ${toneOf(verdict)}` }, verdict);
const aside = (...children) => el("p", { class: "aside" }, children);
const name = (text) => el("bdi", { class: "name" }, text);
const spaced = (key) => key.replaceAll("_", " ");
// attrspec's messages put names in backticks.
const prose = (text) => text.split(/`([^`]*)`/).map((part, index) => (index % 2 ? el("code", {}, part) : part));
const separated = (parts, by) => parts.filter(isShown).flatMap((part, index) => (index ? [by, part] : [part]));

function number(value) {
  if (value === null) return "nothing";
  if (Number.isInteger(value) || Math.abs(value) >= 1000) return value.toLocaleString("en");
  // A rounded value keeps its zeros, so that 0.99996 is 1.000 and not 1.
  const rounded = value.toPrecision(4);
  return Number(rounded) === value ? String(value) : rounded;
}
const percent = (share) => (share > 0 && share < 0.0005 ? "<0.1%" : `${(100 * share).toFixed(1)}%`);
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

function described(value) {
  if (typeof value === "number") return number(value);
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (Array.isArray(value)) {
    if (value.some((item) => item && typeof item === "object")) {
      return el(
        "ul",
        {},
        value.map((item) => el("li", {}, described(item))),
      );
    }
    return separated(value.map(described), ", ");
  }
  return value && typeof value === "object" ? facts(value) : el("bdi", {}, value ?? "none");
}

// Lists an object's non-empty keys, except those that are shown elsewhere.
function facts(object, elsewhere = []) {
  const entries = Object.entries(object).filter(
    ([key, value]) => !elsewhere.includes(key) && value !== null && value.length !== 0,
  );
  const fact = ([key, value]) => el("div", {}, el("dt", {}, spaced(key)), el("dd", {}, described(value)));
  return entries.length > 0 && el("dl", { class: "facts" }, entries.map(fact));
}

// Draws the first items into `parent`, and returns a button that draws more if any are left.
function gradually(parent, items, first, draw) {
  let drawn = 0;
  const more = button(
    "",
    () => {
      const next = parent.childElementCount;
      add(5 * first);
      fill(parent.children[next], { tabindex: -1 }, []).focus();
    },
    { class: "more" },
  );
  function add(count) {
    fill(
      parent,
      {},
      items.slice(drawn, drawn + count).map((item, index) => draw(item, drawn + index)),
    );
    drawn += count;
    more.textContent = `Show more (${number(items.length - drawn)} left)`;
    if (drawn >= items.length) more.remove();
  }
  add(first);
  return drawn < items.length && more;
}

function list(items, first, draw, attributes = {}) {
  const parent = el("ul", attributes);
  const more = gradually(parent, items, first, (item) => el("li", {}, draw(item)));
  return items.length > 0 && [parent, more];
}

const section = (id, title, ...children) => el("section", { id }, el("h2", { tabindex: -1 }, title), children);

// A link to a fragment would leave a notebook's frame.
function goTo(id) {
  const heading = document.querySelector(`#${id} > h2`);
  heading.focus({ preventScroll: true });
  heading.scrollIntoView();
}
