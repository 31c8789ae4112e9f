"""Decides what to do with a file that has no reader: source code and configuration are read as plain text."""

import re

from attrspec.documents.blocks import Block
from attrspec.documents.document import DocumentText
from attrspec.errors import RunError
from attrspec.files.opening import DataFile
from attrspec.text.segmentation import paragraphs

_SECRET_NAME = re.compile(
    r"id_(?:rsa|dsa|ecdsa|ed25519)(?:_sk)?|\.?(?:htpasswd|netrc|pgpass)|kubeconfig|(?:.*\.)?env|\.env\..*"
    r"|.*\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|gpg|asc|tfvars|tfstate)"
    r"|(?:credentials|client_secret.*|service[-_]?account.*|token)\.json|credentials"
    r"|(?:.*[-_.])?(?:secrets?|credentials)\.(?:ya?ml|toml|ini|cfg|conf|properties)",
    re.IGNORECASE,
)
_PRIVATE_KEY = re.compile(rb'\A\s*-----BEGIN [A-Z ]*PRIVATE KEY|"private_key": ?"-----BEGIN')
_WITHOUT_TEXT = re.compile(
    r"\.(?:woff2?|[ot]tf|eot|webp|avif|heic|ico|mp[34]|m4[av]|wav|ogg|flac|mov|avi|webm|mkv"
    r"|py[co]|so|dll|dylib|exe|class|wasm|o|a|mo|inv|doctree)"
)
_ENCODED_DOCUMENTS = (".rtf", ".ps", ".eps", ".mht", ".mhtml")
"""These have no binary bytes, but their words are not stored as they are read."""
_UTF_16_MARKS = (b"\xff\xfe", b"\xfe\xff")


def may_be_secret(file: DataFile) -> bool:
    """Return whether the file is named like a key or a list of credentials, or is a private key."""
    is_key = file.extension in ("", ".json", ".txt") and _PRIVATE_KEY.search(file.head())
    return bool(is_key or _SECRET_NAME.fullmatch(file.path.name))


def has_no_text(file: DataFile) -> bool:
    """Return whether the file is a font, a recording, a picture or a compiled program."""
    return bool(_WITHOUT_TEXT.fullmatch(file.extension))


def read_code(file: DataFile) -> DocumentText:
    """Read a file as plain text in which nothing is markup. Raises RunError if it is not text."""
    head = file.head()
    if file.extension in _ENCODED_DOCUMENTS or (b"\0" in head and not head.startswith(_UTF_16_MARKS)):
        help = "convert it to a format that attrspec reads, such as PDF, DOCX, HTML or plain text"
        raise RunError(str(file.path), f"cannot read sources from a {file.extension} file", help)
    text = file.text()
    return DocumentText(text, {}, blocks=[Block("code", start, end) for start, end in paragraphs(text)])
