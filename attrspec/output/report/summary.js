// The top of the page: the verdict, the use case's finding, the requirements, and what to know beside them.

function header() {
  const { records, units } = data.counts;
  const about = [
    spaced(data.useCase),
    `${counted(records, "record")}, ${counted(units, "unit")}`,
    data.skippedShare > 0 && `${percent(data.skippedShare)} of the text skipped as no claim`,
    data.started.replace("T", " ").replace("+00:00", " UTC"),
  ];
  return el(
    "header",
    {},
    el(
      "div",
      { class: "line" },
      el("h1", {}, el("bdi", {}, data.name), " ", badge(data.verdict)),
      el(
        "nav",
        { "aria-label": "Sections" },
        button("Outputs", () => goTo("outputs")),
        button("Plots", () => goTo("plots")),
      ),
    ),
    aside(separated(about, " · ")),
    data.description && el("p", {}, data.description),
  );
}

function headline(records) {
  const findings = data.findings.filter((finding) => !("source" in finding));
  const view = (finding) =>
    el(
      "div",
      { class: `headline ${toneOf(finding.verdict)}` },
      badge(finding.verdict),
      " ",
      prose(finding.text),
      facts(finding, ["verdict", "text"]),
    );
  const count = ([verdict, count]) =>
    button([el("b", {}, number(count)), " ", verdict], () => records.only({ verdict }), {
      class: `badge ${toneOf(verdict)}`,
    });
  return [findings.map(view), el("p", { class: "line tally" }, data.tally.map(count))];
}

const range = ([low, high]) =>
  high === null ? `at least ${number(low)}` : `interval ${number(low)} to ${number(high)}`;

function requirementView({ text, verdict, values, interval, reason }) {
  const all = Object.entries(values);
  const measured = all.map(([property, value]) => (all.length > 1 ? `${property} = ` : "measured ") + number(value));
  return el(
    "li",
    {},
    el(
      "p",
      { class: "line" },
      badge(verdict),
      el("code", {}, text),
      el("span", {}, separated([...measured, interval && range(interval)], ", ")),
    ),
    reason && aside(prose(reason)),
  );
}

function requirements() {
  const required = new Set(data.requirements.flatMap(({ values }) => Object.keys(values)));
  const others = Object.entries(data.properties).filter(([property]) => !required.has(property));
  const other = ([key, value]) =>
    `${key} = ${number(value)}${key in data.intervals ? ` (${range(data.intervals[key])})` : ""}`;
  return section(
    "requirements",
    "Requirements",
    data.requirements.length
      ? el("ul", { class: "bare" }, data.requirements.map(requirementView))
      : el("p", {}, "Nothing was required."),
    others.length > 0 && aside(`Also measured: ${others.map(other).join(", ")}`),
  );
}

function caveats() {
  const diagnostic = ({ level, rule, message, help, file, line }) =>
    el(
      "li",
      { class: "card diagnostic" },
      el(
        "p",
        { class: "line" },
        badge(level),
        el("code", {}, rule),
        file && el("span", { class: "aside" }, `${file}:${line}`),
      ),
      el("p", {}, separated(message.split("\n").map(prose), "; ")),
      help && aside("help: ", prose(help)),
    );
  return [
    data.notes.length > 0 &&
      section(
        "notes",
        "Notes",
        el(
          "ul",
          {},
          data.notes.map((note) => el("li", {}, prose(note))),
        ),
      ),
    data.diagnostics.length > 0 &&
      section(
        "diagnostics",
        "Warnings and waived findings",
        el("ul", { class: "bare" }, data.diagnostics.map(diagnostic)),
      ),
  ];
}

function rankedTable(findings, records) {
  const keys = [...new Set(findings.flatMap(Object.keys))].filter(
    (key) => !["source", "verdict", "text"].includes(key),
  );
  const attributed = new Set(data.records.flatMap(sourcesOf));
  const source = (id) => {
    const title = "Show the records with this source";
    return attributed.has(id)
      ? button(name(id), () => records.only({ source: id }), { class: "link", title })
      : name(id);
  };
  const cell = (key, value) =>
    el(
      "td",
      { class: typeof value === "number" ? "number" : null },
      value !== undefined && value !== null && (key === "share" ? percent(value) : described(value)),
    );
  const row = (finding, index) =>
    el(
      "tr",
      {},
      cell("rank", index + 1),
      el("th", { scope: "row" }, source(finding.source)),
      el("td", {}, badge(finding.verdict)),
      keys.map((key) => cell(key, finding[key])),
      el("td", { class: "sentence" }, prose(finding.text)),
    );
  const body = el("tbody");
  const more = gradually(body, findings, 10, row);
  const heading = (key) => {
    const numeric = key === "#" || findings.some((finding) => typeof finding[key] === "number");
    return el("th", { scope: "col", class: numeric ? "number" : null }, spaced(key));
  };
  const head = el("thead", {}, el("tr", {}, ["#", "source", "verdict", ...keys, "finding"].map(heading)));
  const table = el("table", {}, head, body);
  return [
    el("div", { class: "card scrolls", tabindex: 0, role: "region", "aria-label": "Ranked sources" }, table),
    more,
  ];
}

function ranking(records) {
  const ranked = data.findings.filter((finding) => "source" in finding);
  const shares = data.sets.map(({ name }) => ranked.filter((finding) => finding.set === name && "share" in finding));
  const plots = shares.filter((findings) => findings.length).map(sharesPlot);
  return ranked.length > 0 && section("ranking", "Sources", plots, rankedTable(ranked, records));
}
