"""The language server behind `attrspec lsp`: diagnostics, completion, hover, quick fixes and formatting."""
