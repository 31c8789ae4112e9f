"""Measures how many of a real document's sentences `exact_match` finds, and how fast the document is read.

The documents come from Debian's packages, and some are converted by LibreOffice or printed by Chromium. The sentences
come from Chromium's `innerText` of an HTML twin, or of the page from which the file was made. The script needs
`apt-get`, `dpkg`, `soffice` and `chromium`, and keeps its files in a folder.
"""

import argparse
import gzip
import html
import json
import os
import re
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

PACKAGES = """bash-doc bzip2-doc camlidl-doc cvs cxxtest dbconfig-common debian-faq debian-history debian-policy
developers-reference fontconfig gnu-standards libmpfr-doc maint-guide maint-guide-fr nettle-dev nodejs-doc r-doc-html
r-doc-pdf shared-mime-info"""
# Each line has a document and its HTML twin, under usr/share. For a file that is made here, it has only the format.
DEVELOPMENT = """
doc/bzip2/manual.pdf doc/bzip2/manual.html
R/doc/manual/R-data.pdf R/doc/manual/R-data.html
doc/maint-guide/maint-guide.en.pdf doc/maint-guide/html/*.html
developers-reference/developers-reference.pdf developers-reference/*.html
doc/shared-mime-info/shared-mime-info-spec.pdf doc/shared-mime-info/*.html/*.html
doc/bash/bash.pdf doc/bash/bash.html
doc/debian-history/docs/project-history.de.pdf doc/debian-history/docs/*.de.html
doc/gnu-standards/maintain.pdf doc/gnu-standards/maintain.html
columns.pdf doc/gnu-standards/maintain.html
"""
HELD_OUT = """
R/doc/manual/R-FAQ.pdf R/doc/manual/R-FAQ.html
R/doc/manual/R-lang.pdf R/doc/manual/R-lang.html
doc/debian-policy/policy.pdf doc/debian-policy/policy.html/*.html
doc/debian-policy/fhs/fhs-3.0.pdf doc/debian-policy/fhs/fhs-3.0.html
doc/debian/FAQ/debian-faq.en.pdf doc/debian/FAQ/*.en.html
doc/fontconfig/fontconfig-user.pdf doc/fontconfig/fontconfig-user.html
doc/libmpfr-doc/mpfr.pdf doc/libmpfr-doc/mpfr.html/*.html
doc/camlidl/camlidl-1.04.doc.pdf doc/camlidl/html/*.html
doc/dbconfig-common/dbconfig-common.pdf doc/dbconfig-common/dbconfig-common.html/*.html
doc/cvs/cvsclient.pdf doc/cvs/cvsclient.html
doc/maint-guide-fr/maint-guide.fr.pdf doc/maint-guide-fr/html/*.html
pdf doc/debian/FAQ/pkg-basics.en.html
pdf doc/debian-policy/perl-policy-1.html
columns.pdf doc/debian/FAQ/choosing.en.html
columns.pdf doc/debian-policy/copyright-format-1.0.html
html R/doc/manual/R-lang.html
html doc/gnu-standards/standards.html
html doc/nettle-dev/nettle.html
html doc/debian/FAQ/ftparchives.en.html
html doc/camlidl/html/main003.html
html doc/nodejs/api/url.html
docx R/doc/manual/R-FAQ.html
docx doc/cvs/cvsclient.html
docx doc/debian/FAQ/pkgtools.en.html
docx doc/fontconfig/fontconfig-user.html
docx doc/maint-guide-fr/html/dreq.fr.html
pptx doc/debian/FAQ/basic-defs.en.html
pptx doc/dbconfig-common/dbconfig-common-design.html
doc/debian-history/docs/project-history.es.epub doc/debian-history/docs/*.es.html
doc/debian-history/docs/project-history.it.epub doc/debian-history/docs/*.it.html
doc/cxxtest/guide.epub doc/cxxtest/guide.html
doc/nodejs/api/cluster.md doc/nodejs/api/cluster.html
doc/nodejs/api/modules.md doc/nodejs/api/modules.html
doc/nodejs/api/zlib.md doc/nodejs/api/zlib.html
developers-reference/_sources/pkgs.rst.txt developers-reference/pkgs.html
developers-reference/_sources/resources.rst.txt developers-reference/resources.html
doc/debian-policy/policy.html/_sources/ch-opersys.rst.txt doc/debian-policy/policy.html/ch-opersys.html
"""
LINK = "\ue000"
# Code and footnote marks are not part of any sentence, and innerText would join a raised digit to its number.
VISIBLE_TEXT = f"""() => {{
  for (const e of document.querySelectorAll("a:has(sup), sup:has(a), a.footnote-reference")) e.remove();
  for (const e of document.querySelectorAll("pre")) e.replaceWith(document.createElement("br"));
  for (const e of document.querySelectorAll("section")) e.style.contentVisibility = "visible";
  for (const [tag, digits] of [["sup", "⁰¹²³⁴⁵⁶⁷⁸⁹"], ["sub", "₀₁₂₃₄₅₆₇₈₉"]])
    for (const e of document.querySelectorAll(tag)) e.textContent = e.textContent.replace(/\\d/g, d => digits[d]);
  for (const e of document.querySelectorAll("a[href]")) e.append("{LINK}");
  return document.body.innerText;
}}"""
ODF = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in {"office": "office", "draw": "drawing", "text": "text", "svg": "svg-compatible"}.items()
)
DIGITS = r"\d⁰¹²³⁴⁵⁶⁷⁸⁹₀-₉¼-¾"
NUMBER = re.compile(rf"[{DIGITS}]+(?:[.,]\d+)*")


def fetch(folder):
    """Download and unpack the packages, and return their usr/share."""
    share = folder / "packages/usr/share"
    if not share.exists():
        subprocess.run(["apt-get", "download", "-qq", *PACKAGES.split()], cwd=folder, check=True)
        for package in folder.glob("*.deb"):
            subprocess.run(["dpkg", "-x", package, folder / "packages"], check=True)
        for packed in share.rglob("*.gz"):
            if Path(packed.stem).suffix in (".pdf", ".md", ".epub") and not packed.is_symlink():
                packed.with_suffix("").write_bytes(gzip.decompress(packed.read_bytes()))
    return share


def seen_sentences(page, twins, with_links):
    """Return the distinct statements of six words or more. A question is no claim, so it is never searched for."""
    found = []
    for twin in twins:
        page.goto(twin.as_uri())
        for sentence in re.split(r"[\n\t]|(?<=[.?!])\s+(?=[A-ZÀ-Ý])", page.evaluate(VISIBLE_TEXT)):
            text = sentence.replace(LINK, "").strip()
            if (
                len(text.split()) >= 6
                and text[0].isupper()
                and text[-1] == "."
                and (with_links or LINK not in sentence)
            ):
                found.append(text)
    return list(dict.fromkeys(found))


def convert(source, target):
    """Have LibreOffice write `target`, which has the same stem as `source`."""
    profile = f"-env:UserInstallation={(target.parent / 'profile').as_uri()}"
    as_document = ["--infilter=HTML (StarWriter)"] if source.suffix == ".html" else []
    options = ["--headless", *as_document, "--convert-to", target.suffix[1:], "--outdir", target.parent]
    subprocess.run(["soffice", profile, *options, source], check=True, capture_output=True)


def write_slides(sentences, target):
    slides = (
        "".join(f"<text:p>{html.escape(s)}</text:p>" for s in sentences[i : i + 4]) for i in range(0, len(sentences), 4)
    )
    place = 'svg:x="2cm" svg:y="2cm" svg:width="24cm" svg:height="14cm"'
    frame = f"<draw:frame {place}><draw:text-box>{{}}</draw:text-box></draw:frame>"
    body = "".join(f"<draw:page>{frame.format(slide)}</draw:page>" for slide in slides)
    kind = 'office:mimetype="application/vnd.oasis.opendocument.presentation"'
    source = target.with_suffix(".fodp")
    source.write_text(
        f'<?xml version="1.0"?><office:document {ODF} {kind}><office:body><office:presentation>{body}'
        "</office:presentation></office:body></office:document>",
        "utf-8",
    )
    convert(source, target)


def prepare(line, share, made, page):
    """Return the path of a line's document, which is made if need be, and its sentences."""
    name, pattern = line.split()
    twins = [twin for twin in sorted(share.glob(pattern)) if b'http-equiv="refresh"' not in twin.read_bytes().lower()]
    # TeX and FOP print a link in other words than the HTML has, as in "see Section 2 [Setup], page 4".
    sentences = seen_sentences(page, twins, with_links=not (name.endswith(".pdf") and "/" in name))
    target = made / f"{twins[0].stem}.{name}"
    if "/" in name:
        target = shutil.copy(share / name, made / Path(name).name.removesuffix(".txt"))
    elif name == "html":
        target = twins[0]
    elif name == "columns.pdf":
        page.goto(twins[0].as_uri())
        page.evaluate("document.body.style = 'columns: 2; text-align: justify; overflow-wrap: anywhere'")
        page.pdf(
            path=target, display_header_footer=True, margin=dict.fromkeys(["top", "bottom", "left", "right"], "2cm")
        )
    elif name == "pptx":
        write_slides(sentences, target)
    else:
        # A copy, without the pictures and style sheets that LibreOffice would fetch.
        source = target.with_suffix(".html")
        source.write_bytes(re.sub(rb"(?i)<(?:img|link)\b[^>]*>", b"", twins[0].read_bytes()))
        convert(source, target)
    return str(target), sentences


def prepare_all(lines, folder):
    from playwright.sync_api import sync_playwright

    share, made = fetch(folder), folder / "documents"
    made.mkdir(exist_ok=True)
    offline = ["--host-resolver-rules=MAP * ~NOTFOUND", "--disable-background-networking"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=offline)
        page = browser.new_context(offline=True, java_script_enabled=False).new_page()
        return dict(prepare(line, share, made, page) for line in lines.strip().splitlines())


def reader(name):
    """Return the function from a path to its text, of this checkout, of release 0.4.0 or of markitdown."""
    if name == "markitdown":
        from markitdown import MarkItDown

        converter = MarkItDown()
        return lambda path: converter.convert_local(path).markdown
    if name == "0.4.0":
        from attrspec.data.files import DataFile
        from attrspec.data.readers.documents import read_document
    else:
        from attrspec.documents.reading import read_document
        from attrspec.files.opening import DataFile
    return lambda path: read_document(DataFile.at(path, path.name, None)).text


def missed_sentences(path, sentences):
    import attrspec

    spec = {
        "use_case": "custom",
        "units": "output",
        "domains": {"docs": {"kind": "external", "path": path.name}},
        "attributions": {"found": {"domain": "docs", "evaluator": "exact_match"}},
    }
    (spec_path := path.with_name("spec.yaml")).write_text(json.dumps(spec))
    result = attrspec.compile(spec_path).run(
        [{"id": str(index), "output": text} for index, text in enumerate(sentences)]
    )
    found = {unit.record for unit in result.units if unit.sets.get("found")}
    return [sentence for index, sentence in enumerate(sentences) if str(index) not in found]


def with_changed_numbers(sentences, text):
    """Return the sentences whose words the text has in order, but nowhere with the same numbers between them."""
    changed = []
    for sentence in sentences:
        pattern = rf"[\W_{DIGITS}]*+".join(re.findall(rf"[^\W_{DIGITS}]+", sentence))
        core = re.search(pattern, sentence)[0]
        readings = re.findall(pattern, text)
        if readings and all(NUMBER.findall(reading) != NUMBER.findall(core) for reading in readings):
            changed.append([core, readings[0]])
    return changed


def measure(name, documents):
    """Return the seconds, the missed sentences and the changed numbers for each document that the reader can read."""
    read, results, formats = reader(name), {}, set()
    for path, sentences in ((Path(path), sentences) for path, sentences in documents.items()):
        if name == "0.4.0" and path.suffix in (".pptx", ".epub"):
            continue
        if path.suffix not in formats:  # Libraries are imported on first use.
            formats.add(path.suffix)
            read(path)
        seconds = []
        for _ in range(1 if name == "markitdown" else 2):
            started = time.process_time()
            text = read(path)
            seconds.append(time.process_time() - started)
        missed = [] if name == "markitdown" else missed_sentences(path, sentences)
        results[str(path)] = {"seconds": min(seconds), "missed": missed, "changed": with_changed_numbers(missed, text)}
    return results


def main(folder, release, markitdown_python, development, worker):
    folder = folder.resolve()
    listing = folder / ("development.json" if development else "held_out.json")
    if worker:
        (folder / f"{worker}.json").write_text(json.dumps(measure(worker, json.loads(listing.read_text())), indent=1))
        return
    folder.mkdir(parents=True, exist_ok=True)
    if not listing.exists():
        listing.write_text(json.dumps(prepare_all(DEVELOPMENT if development else HELD_OUT, folder)))
    documents = json.loads(listing.read_text())
    readers = {"attrspec": (sys.executable, Path(__file__).resolve().parents[1])}
    readers |= {"0.4.0": (sys.executable, release.resolve())} if release else {}
    readers |= {"markitdown": (markitdown_python, "")} if markitdown_python else {}
    print(f"{'reader':11}{'format':7}{'files':>6}{'sentences':>10}{'found':>8}{'worst':>8}{'changed':>8}{'CPU s':>8}")
    for name, (python, path) in readers.items():
        environment = os.environ | {"PYTHONPATH": str(path), "ATTRSPEC_CACHE": str(folder / "cache")}
        subprocess.run([python, __file__, *sys.argv[1:], "--worker", name], env=environment, check=True)
        by_format = defaultdict(list)
        for document, result in json.loads((folder / f"{name}.json").read_text()).items():
            by_format[Path(document).suffix[1:]].append(result | {"count": len(documents[document])})
        for kind, results in by_format.items():
            count, seconds = (sum(result[key] for result in results) for key in ("count", "seconds"))
            missed, changed = (sum(len(result[key]) for result in results) for key in ("missed", "changed"))
            worst = 1 - max(len(result["missed"]) / result["count"] for result in results)
            scores = "" if name == "markitdown" else f"{1 - missed / count:8.1%}{worst:8.1%}{changed:8}"
            print(f"{name:11}{kind:7}{len(results):6}{count:10}{scores:24}{seconds:8.3f}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the documents, and each reader's misses as JSON")
    parser.add_argument("--release", type=Path, help="a checkout of release 0.4.0")
    parser.add_argument("--markitdown-python", help="the Python of an environment with markitdown[pdf,docx,pptx]")
    parser.add_argument("--development", action="store_true", help="use the PDFs on which the reader was developed")
    parser.add_argument("--worker", help=argparse.SUPPRESS)
    main(**vars(parser.parse_args()))
