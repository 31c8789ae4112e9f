from attrspec.lsp.server import Texts  # noqa: F401 moved
