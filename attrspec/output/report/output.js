// One record: its output with the units coloured, and below it the unit that is chosen.

// Where units overlap, a piece of text shows the one with the worst verdict, or in a tie the last to start.
function piecesOf(record, output) {
  const all = pieces(output.length, [...record.units, ...record.skipped]);
  for (const piece of all) {
    const units = piece.over.filter((span) => span.sets);
    const worse = (a, b) => (severityOf(b.verdict) >= severityOf(a.verdict) ? b : a);
    piece.unit = units.length ? units.reduce(worse) : null;
    piece.shared = units.length > 1 ? units : [];
  }
  return all;
}

function recordView(record) {
  const { units } = record;
  const output = new CodePoints(record.output);
  const all = piecesOf(record, output);
  const faults = units.flatMap((unit) => unit.citations ?? []).filter(({ status }) => status !== "found");
  const faulty = merged(faults.map(({ start, end }) => [start, end]));
  const panel = el("div", { class: "panel", hidden: "", role: "region", "aria-label": "The chosen unit" });
  const body = el("div", { "aria-live": "polite" });
  const place = el("h4");
  // Each control's node, the unit that it chooses, and for a piece of the output its span.
  const controls = [];
  let chosen = null;

  function choose(unit) {
    chosen = unit;
    for (const { node, unit: target, piece } of controls) {
      const within = data.windows && unit ? unit.start <= piece.start && piece.end <= unit.end : target === unit;
      node.classList.toggle("chosen", within);
      node.setAttribute("aria-expanded", within);
    }
    panel.hidden = !unit;
    place.textContent = unit ? `Claim of unit ${units.indexOf(unit) + 1} of ${units.length}` : "";
    replace(body, unit && unitView(record, output, unit));
  }

  function nodeOf(unit) {
    const covers = ({ piece }) => piece?.over.includes(unit);
    return (data.windows ? controls.find(covers) : controls.findLast((control) => control.unit === unit)).node;
  }

  const step = (from, by) => choose(units[(units.indexOf(from) + by + units.length) % units.length]);

  function close() {
    nodeOf(chosen).focus();
    choose(null);
  }

  function control(unit, piece, attributes, ...children) {
    const toggle = () => {
      choose(chosen === unit ? null : unit);
      if (chosen) place.scrollIntoView({ block: "nearest" });
    };
    const onkeydown = (event) => {
      const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (event.altKey || event.metaKey || !(by || event.key === "Enter" || event.key === " ")) return;
      event.preventDefault();
      if (by) {
        step(node.classList.contains("chosen") ? chosen : unit, by);
        nodeOf(chosen).focus();
      } else if (node.classList.contains("chosen")) choose(null);
      else toggle();
    };
    const defaults = {
      role: "button",
      tabindex: 0,
      title: unit.verdict,
      "aria-expanded": "false",
      onclick: toggle,
      onkeydown,
    };
    const node = el("span", { ...defaults, ...attributes }, children);
    controls.push({ node, unit, piece });
    return node;
  }

  function pieceView(piece, index) {
    const { unit, start, end, over } = piece;
    const fault = (part) => el("span", { class: "faulty", title: "bad citation" }, part);
    let text = marked(output, start, end, faulty, fault);
    const reason = over.find((span) => span.reason)?.reason;
    if (reason) {
      text = el("span", { class: reason === "refusal" ? "skipped refusal" : "skipped", "data-reason": reason }, text);
    }
    if (!unit) return text;
    // A run of windows with one verdict has one mark, and is one stop for the Tab key.
    const joins = (other) => (data.windows ? other?.unit?.verdict === unit.verdict : other?.unit === unit);
    const classes = `unit ${toneOf(unit.verdict)}${joins(all[index + 1]) ? "" : " last"}`;
    return control(unit, piece, { class: classes, tabindex: joins(all[index - 1]) ? -1 : 0 }, text);
  }

  const text = el("div", { class: "output", dir: "auto" }, all.map(pieceView));
  // Given units may share their text, or have none. They are told apart by their claims.
  const shared = new Set(data.windows ? [] : all.flatMap((piece) => piece.shared));
  const claims = units
    .filter((unit) => shared.has(unit) || unit.start === unit.end)
    .map((unit) => {
      const claim = unit.claim ?? output.slice(unit.start, unit.end);
      return el("li", {}, control(unit, null, { class: `unit last ${toneOf(unit.verdict)}` }, claim));
    });
  const spans = new Set(units.map(({ start, end }) => `${start} ${end}`));
  const passages = record.findings.filter(({ start, end }) => data.windows || !spans.has(`${start} ${end}`));
  const buttons = [
    units.length > 1 && [button("Previous", () => step(chosen, -1)), button("Next", () => step(chosen, 1))],
    button("Close", close),
  ];
  const rating = record.findings[0]?.rating;
  fill(panel, {}, [el("div", { class: "line" }, place, buttons), body]);
  return el(
    "article",
    { class: "card record", onkeydown: (event) => event.key === "Escape" && chosen && close() },
    el(
      "div",
      { class: "line" },
      el("h3", {}, name(record.id)),
      rating && el("b", { class: "tag rating" }, `rated ${rating}`),
      record.verdicts.map(badge),
    ),
    record.input && el("p", { class: "input", dir: "auto" }, record.input),
    text,
    claims.length > 0 && el("ul", { class: "claims" }, claims),
    list(passages, 5, (finding) => findingView(finding, output, true), { class: "bare passages" }),
    panel,
  );
}
