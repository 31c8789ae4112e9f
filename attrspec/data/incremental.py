"""Parses and splits documents through a memo, so that a change to some files repeats the work only for those."""

from collections.abc import Iterator, Mapping

from attrspec.data.sources import Passage, Source, find_passages
from attrspec.data.stored_corpus import pack_blocks, unpack_blocks
from attrspec.documents.document import DocumentText
from attrspec.documents.reading import DOCUMENT_READERS, read_document, read_text
from attrspec.files.opening import DataFile
from attrspec.spec.model import Split
from attrspec.store.array_cache import Memoize
from attrspec.store.serialization import pack, unpack


def memoized_document(memoize: Memoize, hashes: Mapping[str, str], file: DataFile) -> DocumentText:
    """Do what `read_document` does. `hashes` has the hash of each file, by path."""
    if DOCUMENT_READERS[file.extension] is read_text:
        return read_document(file)

    def read() -> bytes:
        document = read_document(file)
        return pack(
            [list(document._replace(blocks=None)), pack_blocks(document.blocks), file.remarks, file.style_sheets]
        )

    fields, blocks, remarks, style_sheets = unpack(memoize([file.name, hashes[str(file.path)]], read))
    file.remarks.update(remarks)
    file.style_sheets.update(style_sheets)
    return DocumentText(*fields)._replace(blocks=unpack_blocks(blocks))


def memoized_passages(memoize: Memoize, source: Source, splitting: Split) -> Iterator[Passage]:
    """Do what `find_passages` does."""

    def find() -> bytes:
        passages = find_passages(source, splitting)
        return pack([[start, end, pack_blocks(blocks), context] for start, end, blocks, context in passages])

    inputs = [source.text, source.title, source.pages or None, pack_blocks(source.stored_blocks)]
    for start, end, blocks, context in unpack(memoize(inputs, find)):
        yield Passage(start, end, unpack_blocks(blocks), context)
