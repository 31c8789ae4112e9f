from attrspec.store.spool import IN_MEMORY, Ledger  # noqa: F401 moved
