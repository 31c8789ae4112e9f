// Draws the page.

const records = new Records();
replace(
  document.querySelector("main"),
  header(),
  headline(records),
  requirements(),
  caveats(),
  ranking(records),
  records.node,
  plotsSection(),
);
