from attrspec.server.schemas import ANSWER, QUESTION, SOURCE, TIME, example  # noqa: F401 moved
