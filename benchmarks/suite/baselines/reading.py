"""A case's sources, by the usual library for their kind of file."""

import csv
import json


def sources_in(folder):
    (path,) = folder.glob("docs*")
    if path.is_dir():
        return [
            {"id": document.name, "text": " ".join(_document(document).split())} for document in sorted(path.iterdir())
        ]
    if path.suffix in (".parquet", ".xlsx"):
        import pandas

        return (pandas.read_parquet if path.suffix == ".parquet" else pandas.read_excel)(path).to_dict("records")
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file) if path.suffix == ".csv" else map(json.loads, file))


def _document(path):
    if path.suffix == ".pdf":
        from pypdf import PdfReader

        return " ".join(page.extract_text() for page in PdfReader(path).pages)
    if path.suffix == ".docx":
        from docx import Document

        return " ".join(paragraph.text for paragraph in Document(path).paragraphs)
    if path.suffix == ".html":
        from bs4 import BeautifulSoup

        return BeautifulSoup(path.read_text("utf-8"), "lxml").get_text(" ")
    return path.read_text("utf-8")


def containing_output(record, sources):
    return [source["id"] for source in sources if record["output"].strip() in source["text"]]


def best_first(sources, scores):
    return [source["id"] for _, source in sorted(zip(scores, sources, strict=True), key=lambda pair: -pair[0])]
