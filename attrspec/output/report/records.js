// The list of records, with its search and filters. Only one page of it is ever drawn.

const PAGE = 20;

const folded = (text) => text.normalize("NFKC").toLowerCase();
const sourcesOf = (record) =>
  record.units.flatMap((unit) => unit.sets.flatMap(({ held = [] }) => held.map(([source]) => sourceId(source))));

function searchable(record) {
  const claims = record.units.map((unit) => unit.claim ?? "");
  return (record.searchable ??= folded(
    [record.id, record.input, record.output, ...claims, ...sourcesOf(record)].join("\n"),
  ));
}

// A menu of [text, test] choices, of which the first lets every record through.
function menu(title, choices, onchange) {
  const select = el(
    "select",
    { onchange },
    choices.map(([text]) => el("option", {}, text)),
  );
  return { select, node: el("label", {}, title, select), test: (record) => choices[select.selectedIndex][1](record) };
}

class Records {
  constructor() {
    const filter = () => this.filter();
    const attention = (verdict) => severityOf(verdict) >= SEVERITY.indexOf("doubtful");
    this.search = el("input", { type: "search", placeholder: "Text, record or source id", oninput: filter });
    this.verdicts = menu(
      "Verdict",
      [
        ["any", () => true],
        ["needs attention", (record) => record.verdicts.some(attention)],
        ...data.tally.map(([verdict]) => [verdict, (record) => record.verdicts.includes(verdict)]),
      ],
      filter,
    );
    this.sets = menu(
      "Has a unit",
      [
        ["any", () => true],
        ...data.sets.flatMap(({ name }, index) => [
          [`in ${name}`, (record) => record.units.some(({ sets }) => sets[index].held)],
          [`not in ${name}`, (record) => record.units.some(({ sets }) => !sets[index].held && !sets[index].untested)],
        ]),
      ],
      filter,
    );
    this.source = null;
    this.status = el("span", { role: "status" });
    this.clear = button("Clear the filters", () => this.only({}));
    this.list = el("div");
    this.pages = el("nav", { class: "line", "aria-label": "Pages" });
    const { records, withText } = data.counts;
    this.node = section(
      "outputs",
      "Outputs",
      el(
        "div",
        { class: "filters", role: "search" },
        el("label", {}, "Search", this.search),
        this.verdicts.node,
        this.sets.node,
      ),
      el(
        "p",
        { class: "line aside" },
        this.status,
        this.clear,
        el(
          "span",
          {},
          "Choose a unit to see its sources.",
          el("span", { class: "keys" }, " Keys: Tab, Enter, ← →, Esc."),
        ),
      ),
      data.records.length < withText &&
        aside(
          `This view has the first ${number(data.records.length)} of ${number(withText)} records. `,
          prose("The result folder's `attributions.jsonl` has all."),
        ),
      data.redacted &&
        aside("This is an erasure check, so the text of the probes and of the erased rows is withheld."),
      withText < records && aside(`Not listed, for lack of any text: ${counted(records - withText, "record")}.`),
      this.list,
      this.pages,
    );
    this.filter();
  }

  // Drops every filter but the one given, and goes to the list.
  only({ verdict, source = null }) {
    const index = data.tally.findIndex(([listed]) => listed === verdict);
    this.verdicts.select.selectedIndex = index < 0 ? 0 : this.verdicts.select.length - data.tally.length + index;
    this.sets.select.selectedIndex = 0;
    this.search.value = "";
    this.source = source;
    this.filter();
    goTo("outputs");
  }

  filter() {
    const words = folded(this.search.value).split(/\s+/).filter(Boolean);
    const menus = [this.verdicts, this.sets];
    this.matching = data.records.filter(
      (record) =>
        menus.every(({ test }) => test(record)) &&
        (this.source === null || sourcesOf(record).includes(this.source)) &&
        words.every((word) => searchable(record).includes(word)),
    );
    this.clear.hidden = !words.length && this.source === null && menus.every(({ select }) => !select.selectedIndex);
    this.show(0);
  }

  show(page) {
    const count = Math.ceil(this.matching.length / PAGE);
    const of = this.clear.hidden ? "" : `${number(this.matching.length)} of `;
    replace(
      this.status,
      of,
      counted(data.records.length, "record"),
      this.source !== null && [", with the source ", name(this.source)],
      count > 1 && `, page ${page + 1} of ${count}`,
      ".",
    );
    replace(this.list, this.matching.slice(page * PAGE, (page + 1) * PAGE).map(recordView));
    const turn = (text, to) =>
      button(
        text,
        () => {
          this.show(to);
          goTo("outputs");
        },
        { disabled: to === page || to < 0 || to >= count ? "" : null },
      );
    replace(
      this.pages,
      count > 1 && [
        turn("First page", 0),
        turn("Previous page", page - 1),
        turn("Next page", page + 1),
        turn("Last page", count - 1),
      ],
    );
  }
}
