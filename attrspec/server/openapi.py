"""Describes the endpoints. A record's fields are the spec's, and so are not left to FastAPI's models."""

from typing import Any

from attrspec.server.example import example
from attrspec.server.limits import Limits
from attrspec.spec.model import Spec

_TEXT, _OFFSET = {"type": "string"}, {"type": "integer", "description": "In code points of the output."}
_SPAN = {"record": _TEXT, "start": _OFFSET, "end": _OFFSET, "text": _TEXT}


def _object(**properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties}


def _list(items: Any, description: str = "") -> dict[str, Any]:
    return {"type": "array", "items": items} | ({"description": description} if description else {})


def _json(schema: Any, **more: Any) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": schema, **more}}}


def attribute_operation(spec: Spec, limits: Limits) -> dict[str, Any]:
    made_up = example(spec)
    record = _object(**{name: {} for name in made_up}) | {"description": "The fields of a row of the spec's records."}
    number, span = {"type": "number"}, _list({"type": "integer"})
    entry = _object(source=_TEXT, score=number, relevance=number, evidence=_list(span), domain=_TEXT)
    sets = _object(**dict.fromkeys(spec.attributions, _list(entry, "Best score first.")))
    answer = _object(
        id=_TEXT,
        attributions=_list(_object(**_SPAN, claim=_TEXT, sets=sets), "The record's lines of attributions.jsonl."),
        findings=_list(_object(**_SPAN, verdict=_TEXT), "What they mean for the use case."),
        skipped=_list(_object(**_SPAN, reason=_TEXT), "The spans that are no claims."),
        notes=_list(_TEXT),
        output=_TEXT | {"description": "Only if the model wrote it."},
    )
    error = _json(_object(error=_object(place={"type": ["string", "null"]}, message=_TEXT, help=_TEXT)))
    refusals = {
        "400": "The body is not valid JSON.",
        "401": "The token is missing or wrong.",
        "403": "The server has no token, and the request is not for the loopback address, or is from another site.",
        "408": f"The body took more than {limits.seconds:g} seconds.",
        "413": f"Over {limits.body:,} bytes, {limits.records:,} records, or {limits.text:,} characters in a text.",
        "415": "The content type is not application/json, or the body is compressed.",
        "422": "A record lacks a field, or has one that cannot be read.",
        "429": f"The server has {limits.requests:,} requests already. See Retry-After.",
        "500": "A model, an endpoint or the server's own data failed.",
        "503": "The server is starting. See Retry-After.",
    }
    records = {"oneOf": [record, _list(record) | {"maxItems": limits.records}]}
    answers = {"description": "An answer for a record, or a list for a list."} | _json(
        {"oneOf": [answer, _list(answer)]}
    )
    return {
        "operationId": "attribute",
        "summary": "Attribute a record, or a list of records. The spec's requirements are not judged.",
        "requestBody": {"required": True} | _json(records, example=made_up),
        "responses": {"200": answers} | {status: {"description": why} | error for status, why in refusals.items()},
    }
