"""`attrspec explain`: describes a spec, rule, use case, scorer or property in plain sentences."""
