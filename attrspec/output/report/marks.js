// A reviewer's marks: where they are kept, the controls that set them, and the table of labels that they become.

const STORAGE_PREFIX = "attrspec-mark:";
const LABEL_COLUMNS = "record,claim,source,label,refutes,source_domain,source_hash,start,end,unit_text,mark".split(",");

// A mark is { isRight, labels, otherSource }. `labels` has true, false or null for each of the unit's `pairs`.
class Marks extends EventTarget {
  constructor() {
    super();
    this.byKey = new Map();
    this.isKept = true;
    this.load();
    // Each mark is an item of its own, so that two tabs do not overwrite each other's.
    addEventListener("storage", () => {
      this.load();
      this.dispatchEvent(new Event("change"));
    });
  }

  // A notebook's frame has no storage, and a browser's may be full or turned off.
  withStorage(action) {
    try {
      action(localStorage);
    } catch {
      this.isKept = false;
    }
  }

  load() {
    this.withStorage((storage) => {
      const items = Object.entries(storage).filter(([key]) => key.startsWith(STORAGE_PREFIX));
      this.byKey = new Map(items.map(([key, mark]) => [key.slice(STORAGE_PREFIX.length), JSON.parse(mark)]));
    });
  }

  of(unit) {
    return this.byKey.get(unit?.key);
  }

  set(unit, mark, isAnnounced = true) {
    if (mark) this.byKey.set(unit.key, mark);
    else this.byKey.delete(unit.key);
    const key = STORAGE_PREFIX + unit.key;
    this.withStorage((storage) => (mark ? storage.setItem(key, JSON.stringify(mark)) : storage.removeItem(key)));
    if (isAnnounced) this.dispatchEvent(new Event("change"));
  }

  // Giving the same mark again takes it back.
  toggle(unit, isRight) {
    if (!unit?.pairs) return;
    const labels = pairsOf(unit).map((pair) => (isRight ? pair.ifRight : pair.ifWrong));
    this.set(unit, this.of(unit)?.isRight === isRight ? null : { isRight, labels, otherSource: "" });
  }

  all() {
    return data.records.flatMap((record) => record.units.filter((unit) => this.of(unit)).map((unit) => [record, unit]));
  }
}
// In about one load of 100, Chromium gives a file's first script a storage that is empty and keeps nothing. A round trip
// to the browser's main process, which any query of locks is, avoids that. A notebook's frame refuses the query.
await navigator.locks?.query().catch(() => null);
const marks = new Marks();

const sourceId = (source) => data.sources[source][0];
// An id that is only a position does not read as a name.
const sourceName = (id) => name(/^\d+$/.test(id) ? `Source ${id}` : id);
const pairsOf = (unit) =>
  unit.pairs.map(([index, source, hash, ifRight, ifWrong]) => {
    const { accepted = [], rejected = [] } = unit.sets[index];
    const [, score, , details] = [...accepted, ...rejected].find((row) => row[0] === source);
    return { set: data.sets[index], source, hash, ifRight, ifWrong, score, details };
  });
// Whether the spec's table of labels already has a pair that the verdict rests on.
function isLabelled(unit) {
  if (unit?.pairs) return pairsOf(unit).some(({ set, details }) => set.oracle === "labels" && "valid" in details);
  return Boolean(unit?.sets.some(({ accepted }, index) => accepted && data.sets[index].corrections));
}
const verbOf = (set) => (set.refutes ? "contradicts" : "supports");

function markTag(unit) {
  const mark = marks.of(unit);
  if (mark) return el("span", { class: "tag marked" }, `marked ${mark.isRight ? "right" : "wrong"}`);
  return isLabelled(unit) && el("span", { class: "tag" }, "already labelled");
}

// The verdict as the sentence that a reviewer agrees with or not.
function assertionOf(unit) {
  const pairs = pairsOf(unit);
  const found = pairs.filter((pair) => pair.ifRight);
  const verbs = new Set(["supports", ...pairs.map(({ set }) => verbOf(set))]);
  if (!found.length) return `No ${pairs.length ? "tested " : ""}source ${[...verbs].join(" or ")} this.`;
  const clause = ({ set, source, ifRight }) => [sourceName(sourceId(source)), ifRight ? ` ${verbOf(set)} this` : " does not"];
  return [separated(pairs.map(clause), "; "), "."];
}

function markView(unit) {
  if (!unit.pairs) return null;
  const mark = marks.of(unit);
  const choice = (text, key, isRight) =>
    button([text, keyHint(key)], () => marks.toggle(unit, isRight), {
      id: `mark-${key}`,
      "aria-pressed": String(mark?.isRight === isRight),
      "aria-keyshortcuts": key,
    });
  const tick = ({ set, source }, index) => {
    const onchange = ({ target }) => marks.set(unit, { ...mark, labels: mark.labels.with(index, target.checked) });
    const box = el("input", { type: "checkbox", id: `mark-${index}`, checked: mark.labels[index] && "", onchange });
    return el("label", {}, box, " ", sourceName(sourceId(source)), ` ${verbOf(set)} it`);
  };
  // Typing changes no other part of the page, and drawing it again would take the cursor away.
  const oninput = ({ target }) => marks.set(unit, Object.assign(mark, { otherSource: target.value.trim() }), false);
  const other = () =>
    el(
      "label",
      {},
      `${unit.pairs.length ? "Another" : "The"} source that supports it: `,
      el("input", { type: "text", placeholder: "its id", value: mark.otherSource, oninput }),
    );
  return el(
    "div",
    { class: "marking" },
    el(
      "p",
      { class: "line" },
      el("span", { class: "assertion" }, el("span", { class: "aside" }, "Is this right? "), assertionOf(unit)),
      el("span", { class: "line" }, choice("Right", "r", true), choice("Wrong", "w", false)),
    ),
    mark &&
      (!mark.isRight || unit.pairs.length > 1) &&
      el("p", { class: "line ticks" }, pairsOf(unit).map(tick), !mark.isRight && other()),
  );
}

// One row for each labelled source. `*` stands for all sources if it rejects them, and else for one that is not named.
function labelRows(record, unit) {
  const { isRight, labels, otherSource } = marks.of(unit);
  const rows = new Map();
  pairsOf(unit).forEach(({ set, source, hash }, index) => {
    if (labels[index] === null) return;
    const [id, domain] = data.sources[source];
    // The domain is written only if it is needed, so that the table survives renaming it.
    const row = rows.get(source) ?? { source: id, source_hash: hash, source_domain: hasSeveralDomains ? domain : "" };
    rows.set(source, { ...row, [set.refutes ? "refutes" : "label"]: Number(labels[index]) });
  });
  // A source that contradicts a claim does not support it, unless the mark says that it does both.
  const all = [...rows.values()].map((row) => (row.refutes ? { label: 0, ...row } : row));
  const named = all.find((row) => row.source === otherSource);
  if (named) named.label = 1;
  else if (otherSource || !all.length) all.push({ source: otherSource || "*", label: Number(!isRight) });
  const text = textOf(record, unit);
  const common = { record: record.id, claim: unit.claim ?? text, start: unit.start, end: unit.end };
  return all.map((row) => ({ ...common, ...row, unit_text: unit.claim && text, mark: isRight ? "right" : "wrong" }));
}

// The apostrophe keeps a spreadsheet from running a text as a formula, or converting it. attrspec removes it again.
// This is `escape_cell`'s pattern, with Python's meanings of \W and \d.
const MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*";
const CONVERTED = new RegExp(
  String.raw`^([^\p{L}\p{Nl}\p{No}]|(true|false)\s*$|${MONTH}[^\p{L}\p{N}_]*\p{Nd}[^\p{L}\p{Nl}\p{No}_]*$)`,
  "iu",
);
function csvCell(value = "") {
  if (typeof value === "number") return String(value);
  return value && `"${CONVERTED.test(value) ? "'" : ""}${value.replaceAll('"', '""')}"`;
}

function downloadLabels() {
  const rows = marks.all().flatMap(([record, unit]) => labelRows(record, unit));
  const lines = [LABEL_COLUMNS, ...rows.map((row) => LABEL_COLUMNS.map((column) => csvCell(row[column])))];
  const file = new Blob(["\ufeff", ...lines.map((cells) => `${cells.join(",")}\r\n`)], { type: "text/csv" });
  // The run's time is in the name, so that one review's file does not replace another's.
  const download = `labels-${data.started.slice(0, 19).replace(/[-:]/g, "").replace("T", "-")}.csv`;
  el("a", { href: URL.createObjectURL(file), download }).click();
}

function downloadBar() {
  const bar = el("aside", { class: "download", "aria-label": "Marks" });
  function draw() {
    const marked = marks.all();
    const wrong = marked.filter(([, unit]) => !marks.of(unit).isRight).length;
    bar.hidden = !marked.length;
    replace(
      bar,
      link(`${counted(marked.length, "mark")}, ${number(wrong)} wrong`, { show: "marked" }),
      button("Download labels", downloadLabels, { class: "primary" }),
      el(
        "span",
        { class: marks.isKept ? "aside usage" : "aside" },
        marks.isKept
          ? prose("Add it to the folder that your spec reads with `{kind: labels, path: …}`.")
          : "This page cannot store marks. Download them before you close it.",
      ),
    );
  }
  marks.addEventListener("change", draw);
  draw();
  return bar;
}
