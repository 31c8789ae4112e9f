"""Writes sources in each kind of file. Each writer returns the path of the domain."""

import html
from itertools import islice

import pandas

PASSAGES_IN_A_DOCUMENT = 25
TABLES = {
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "parquet": lambda frame, path: frame.to_parquet(path),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
}


def _text(texts, path):
    path.write_text("\n\n".join(texts), "utf-8")


def _html(texts, path):
    body = "".join(f"<div class=part><h2>Part</h2><p>{html.escape(text)}</p></div>" for text in texts)
    path.write_text(f"<!doctype html><meta charset=utf-8><title>Notes</title>{body}", "utf-8")


def _docx(texts, path):
    import docx

    document = docx.Document()
    for text in texts:
        document.add_paragraph(text)
    document.save(path)


def _pdf(texts, path):
    from fpdf import FPDF

    document = FPDF()
    document.add_page()
    document.set_font("Times", size=11)
    for text in texts:
        document.multi_cell(0, 5, text.encode("latin-1", "replace").decode("latin-1"), align="L")
        document.ln(4)
    document.output(path)


DOCUMENTS = {"md": _text, "html": _html, "docx": _docx, "pdf": _pdf}


def write_sources(folder, sources, ending):
    """The domain's path, and for each passage the id of the source that contains it."""
    if ending in TABLES:
        TABLES[ending](pandas.DataFrame(sources), folder / f"docs.{ending}")
        return f"docs.{ending}", {source["id"]: source["id"] for source in sources}
    (folder / "docs").mkdir()
    remaining, source_ids = iter(sources), {}
    while part := list(islice(remaining, PASSAGES_IN_A_DOCUMENT)):
        name = f"{part[0]['id']}.{ending}"
        DOCUMENTS[ending]([source["text"] for source in part], folder / "docs" / name)
        source_ids |= {source["id"]: name for source in part}
    return "docs", source_ids
