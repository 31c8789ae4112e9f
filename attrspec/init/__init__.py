"""`attrspec init`: writes a first spec, either a copy of a sample or one for the user's own files."""
