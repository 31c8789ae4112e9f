"""The YAML at the top of a text document."""

import re
from typing import Any

import yaml

from attrspec.errors import RunError
from attrspec.files.data_file import DataFile
from attrspec.syntax.yaml_limits import TooLargeError, require_small

_FRONT_MATTER = re.compile(r"---[ \t]*\n(?=[\w\"'#])(.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|$)", re.DOTALL)


def front_matter(text: str, file: DataFile) -> dict[str, Any]:
    """A document's metadata, with its values as written."""
    match = _FRONT_MATTER.match(text)
    if not (match and re.search(r"^[\w-]+:", match[1], re.MULTILINE)):
        return {}
    try:
        require_small(match[1])
        fields = yaml.load(match[1], Loader=yaml.CBaseLoader)
    except TooLargeError as error:
        raise RunError(f"{file.path}:{error.line + 2}", f"the front matter {error.fault}", error.help) from None
    except yaml.YAMLError as error:
        line = getattr(getattr(error, "problem_mark", None), "line", 0) + 2
        message = f"the front matter is not valid YAML: {getattr(error, 'problem', 'it cannot be read')}"
        raise RunError(f"{file.path}:{line}", message, "put a value that holds `: ` in quotes") from None
    return fields if isinstance(fields, dict) else {}
