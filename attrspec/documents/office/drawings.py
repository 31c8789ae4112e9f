"""Reads DrawingML, which has the text of slides, and the charts and SmartArt of both Word and PowerPoint."""

import re
from collections.abc import Iterator
from datetime import date, timedelta

from attrspec.documents.archive import Element, PartError, local_name
from attrspec.documents.equations import OMML, omml_text
from attrspec.documents.flow import FlowCell, Part, integer, numeral, one_line, table_parts
from attrspec.documents.office.package import RELATIONSHIP, PackagePart, is_on
from attrspec.documents.tables import TableCell
from attrspec.text.typography import END, GAP, LOWERED, RAISED, SYMBOL_FONTS, resolve_marks

A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
_CHART = "{http://schemas.openxmlformats.org/drawingml/2006/chart}"
_DIAGRAM = "{http://schemas.openxmlformats.org/drawingml/2006/diagram}"

_PRIVATE_SYMBOLS = re.compile("[\uf020-\uf0ff]+")
_NUMERAL_STYLES = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}
_MIN_BASELINE_SHIFT = 5000
"""In thousandths of a percent of the font size."""
_DAY_ZERO = date(1899, 12, 30)
_FORMAT_LITERAL = re.compile(r'"[^"]*"|\[[^\]]*\]|\\.')


def text_parts(body: Element, has_bullets: bool = False) -> list[Part]:
    """Return the paragraphs of a text body. `has_bullets` is the default for those that do not say."""
    parts = []
    numbers: dict[int, int] = {}
    for paragraph in body.iterchildren(f"{A}p"):
        if not (text := resolve_marks("".join(map(_inline_text, paragraph))).strip()):
            continue
        settings = paragraph.find(f"{A}pPr")
        depth = 0 if settings is None else integer(settings.get("lvl"), 0)
        bullets = {} if settings is None else {local_name(child): child for child in settings}
        previous = numbers.get(depth)
        numbers = {outer: number for outer, number in numbers.items() if outer < depth}
        if (numbering := bullets.get("buAutoNum")) is not None:
            numbers[depth] = integer(numbering.get("startAt"), 1) if previous is None else previous + 1
            parts.append(Part("item", text, depth, _marker(numbers[depth], numbering.get("type", ""))))
        elif "buChar" in bullets or (has_bullets and "buNone" not in bullets):
            parts.append(Part("item", text, depth, "-"))
        else:
            parts.append(Part("paragraph", text))
    return parts


def _marker(number: int, scheme: str) -> str:
    text = numeral(number, _NUMERAL_STYLES.get(scheme[:7], "1"))
    return f"({text})" if scheme.endswith("ParenBoth") else f"{text})" if scheme.endswith("ParenR") else f"{text}."


def _inline_text(element: Element) -> str:
    tag = local_name(element)
    if tag == "m":
        return GAP + omml_text(element, _run_text) + GAP
    if tag == "AlternateContent":
        return "".join(_inline_text(child) for choice in element[:1] for child in choice)
    return _run_text(element) if tag in ("r", "fld") else "\n" if tag == "br" else ""


def _run_text(run: Element) -> str:
    text: str = (run.findtext(f"{A}t") or run.findtext(f"{OMML}t") or "").replace("\t", " ")
    settings = run.find(f"{A}rPr")
    if settings is None:
        return text
    if settings.get("strike", "noStrike") != "noStrike":
        return ""
    for font in settings.iterchildren(f"{A}latin", f"{A}sym"):
        if symbols := SYMBOL_FONTS.get(font.get("typeface", "").lower()):
            text = text.translate(symbols) if font.tag == f"{A}latin" else _translate_private(text, symbols)
    baseline = settings.get("baseline", "")
    shift = integer(baseline, 0) * (1000 if baseline.endswith("%") else 1)
    return text if abs(shift) < _MIN_BASELINE_SHIFT else (RAISED if shift > 0 else LOWERED) + text + END


def _translate_private(text: str, symbols: dict[int, str]) -> str:
    return _PRIVATE_SYMBOLS.sub(lambda characters: characters[0].translate(symbols), text)


def graphic_parts(graphic: Element, part: PackagePart) -> list[Part]:
    """Return the content of a `graphicData` element that is a table, a chart or SmartArt, and nothing for a picture.

    Raises PartError for content that cannot be read.
    """
    for content in graphic:
        if content.tag == f"{A}tbl":
            return table_parts(list(_table_rows(content)))
        if content.tag == f"{_CHART}chart":
            chart = part.linked(content.get(f"{RELATIONSHIP}id"))
            root = chart.xml()
            boxes = (body for shapes in chart.related("chartUserShapes") for body in shapes.xml().iter("{*}txBody"))
            labels = root.iterfind(f".//{_CHART}dLbl/{_CHART}tx/{_CHART}rich")
            return _chart_parts(root) + [text for body in (*labels, *boxes) for text in text_parts(body)]
        if content.tag == f"{_DIAGRAM}relIds":
            diagram = part.linked(content.get(f"{RELATIONSHIP}dm")).xml()
            return [text for body in diagram.iter(f"{_DIAGRAM}t") for text in text_parts(body)]
    kind = graphic.get("uri", "").rpartition("/")[2]
    if kind in ("ole", "chartex"):
        raise PartError("an embedded object" if kind == "ole" else "a type of chart that Office 2016 added")
    return []


def _table_rows(table: Element) -> Iterator[list[FlowCell]]:
    is_header = any(is_on(settings.get("firstRow")) for settings in table.iterchildren(f"{A}tblPr"))
    for row in table.iterchildren(f"{A}tr"):
        yield [
            FlowCell(
                [part for body in cell.iterchildren(f"{A}txBody") for part in text_parts(body)],
                integer(cell.get("rowSpan"), 1),
                integer(cell.get("gridSpan"), 1),
                is_header,
            )
            for cell in row.iterchildren(f"{A}tc")
            if not (is_on(cell.get("hMerge")) or is_on(cell.get("vMerge")))
        ]
        is_header = False


def _chart_parts(chart: Element) -> list[Part]:
    """Return a chart's stored data as a table with a column for each series, under the titles of it and its axes."""
    titles = [one_line(text_parts(body)) for body in chart.iterfind(f".//{_CHART}title/{_CHART}tx/{_CHART}rich")]
    titles += [value.text or "" for value in chart.iterfind(f".//{_CHART}title//{_CHART}v")]
    tables: dict[tuple[tuple[int, str], ...], list[tuple[str, dict[int, str]]]] = {}
    for series in chart.iter(f"{_CHART}ser"):
        name = " ".join(value.text or "" for value in series.iterfind(f"{_CHART}tx//{_CHART}v"))
        values = _points(series, "val", "yVal")
        categories = _points(series, "cat", "xVal") or dict.fromkeys(values, "")
        tables.setdefault(tuple(categories.items()), []).append((name, values))
    caption, parts = "; ".join(filter(None, titles)), []
    for labels, columns in tables.items():
        header = [TableCell(""), *(TableCell(name, is_header=True) for name, _ in columns)]
        rows = [[TableCell(label), *(TableCell(data.get(index, "")) for _, data in columns)] for index, label in labels]
        parts.append(Part("table", caption, rows=[header, *rows]))
    return parts or [Part("paragraph", caption)]


def _points(series: Element, *tags: str) -> dict[int, str]:
    """Return the values or the categories of a series by index. A category starts with the groups that it is in."""
    data = next(series.iterchildren(*(_CHART + tag for tag in tags)), None)
    if data is None:
        return {}
    number_format = _FORMAT_LITERAL.sub("", data.findtext(f".//{_CHART}formatCode") or "")
    points, *groupings = (
        {
            integer(point.get("idx"), 0): _formatted(point.findtext(f"{_CHART}v") or "", number_format)
            for point in level.iter(f"{_CHART}pt")
        }
        for level in data.findall(f".//{_CHART}lvl") or [data]
    )
    for groups in groupings:
        group = ""
        for index in points:
            group = groups.get(index, group)
            points[index] = f"{group} {points[index]}"
    return points


def _formatted(value: str, number_format: str) -> str:
    """Write a stored number as a percentage or a date if the chart shows it so, and without binary rounding error."""
    try:
        if "%" in number_format:
            return f"{float(value) * 100:.12g}%"
        if "yy" in number_format or "mmm" in number_format:
            return str(_DAY_ZERO + timedelta(float(value)))
        return f"{float(value):.15g}" if number_format else value
    except (ValueError, OverflowError):
        return value
