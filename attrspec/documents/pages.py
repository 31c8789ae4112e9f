from attrspec.documents.document import page_numbers  # noqa: F401 moved
