from attrspec.files.listing import list_files, require_outside, spec_files, split_glob  # noqa: F401 moved
from attrspec.files.opening import DataFile  # noqa: F401 moved
