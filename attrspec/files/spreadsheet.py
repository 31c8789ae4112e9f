from attrspec.data.tables.delimited import as_csv, guarded, unguarded  # noqa: F401 moved
