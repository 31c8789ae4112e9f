"""Writes small PDFs from content streams. A page is 600 by 800 points."""

from conftest import write

SCAN = "q 600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q "
FONTS = {"F": "Helvetica", "Bold": "Helvetica-Bold", "Code": "Courier", "Symbol": "OpenSymbol"}
ODD_FONTS = f"""/Unmapped << /Type /Font /Subtype /Type0 /BaseFont /X /Encoding /Identity-H /DescendantFonts [<<
/Type /Font /Subtype /CIDFontType2 /BaseFont /X /DW 500 /CIDSystemInfo << /Registry (Adobe) /Ordering (Identity) >>
>>] >> /Bitmap << /Type /Font /Subtype /Type3 /FontMatrix [1 0 0 1 0 0] /FontBBox [0 0 40 60] /FirstChar 0
/LastChar 127 /Widths [{"45 " * 128}] /CharProcs << /g 3 0 R >> /Encoding << /Differences [0 {"/g " * 128}] >> >>"""


def printed(*lines, top=700, left=72, size=11, font="F"):
    return f"BT /{font} {size} Tf 14 TL {left} {top} Td " + " T* ".join(f"({line}) Tj" for line in lines) + " ET "


def rows(*cells, lefts, top=700, step=14, font="F"):
    """Draw each row from left to right before the next."""
    return "".join(
        printed(text, top=top - step * index, left=left, font=font)
        for index, row in enumerate(cells)
        for text, left in zip(row, lefts, strict=True)
        if text
    )


def rule(x1, y1, x2, y2):
    return f"0.5 w {x1} {y1} m {x2} {y2} l S "


def pdf(*pages, name="a.pdf", form="", annotation="", producer=""):
    """`form` is the content of the XObject `/Form`, which is object 3. Every page gets `annotation`."""
    kind = "/Type /Font /Subtype /Type1 /Encoding /WinAnsiEncoding"
    fonts = " ".join(f"/{key} << {kind} /BaseFont /{font} >>" for key, font in FONTS.items())
    others = "/XObject << /Form 3 0 R >> /ExtGState << /Clear << /ca 0 >> >>"
    resources = f"/Resources << /Font << {fonts} {ODD_FONTS} >> {others} >>"
    kids = " ".join(f"{5 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        f"<< /Subtype /Form /BBox [0 0 600 800] {resources} /Length {len(form)} >> stream\n{form}\nendstream",
        f"<< /Producer ({producer}) >>",
    ]
    for page in pages:
        entries = f"/MediaBox [0 0 600 800] {resources} /Annots [{annotation}]"
        objects.append(f"<< /Type /Page /Parent 2 0 R {entries} /Contents {len(objects) + 2} 0 R >>")
        objects.append(f"<< /Length {len(page)} >> stream\n{page}\nendstream")
    body = "".join(f"{number} 0 obj {content} endobj\n" for number, content in enumerate(objects, 1))
    return write(name, f"%PDF-1.4\n{body}trailer << /Root 1 0 R /Info 4 0 R >>\n%%EOF".encode("cp1252"))
