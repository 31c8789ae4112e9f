from attrspec.store.atomic_write import make_private_folder  # noqa: F401 moved
from attrspec.store.cache_folder import make_private  # noqa: F401 moved
