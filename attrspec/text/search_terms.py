from attrspec.text.normalization import spaced, stems, terms  # noqa: F401 moved
