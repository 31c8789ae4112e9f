from attrspec.spec.json_schema import SCORERS, Shape, keys_in, options_of, part_name, parts, shape_at  # noqa: F401 moved
