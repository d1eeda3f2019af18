"""What the OpenAPI document must say that cannot be read off the views."""

from typing import Any

ERROR = {
    "type": "object",
    "required": ["code", "detail"],
    "properties": {
        "code": {"type": "string", "description": "Stable, for programs."},
        "detail": {"type": "string", "description": "For people."},
        "fields": {
            "type": "object",
            "additionalProperties": {"type": "array", "items": {"type": "string"}},
            "description": "With `invalid`: what is wrong with each field.",
        },
        "amount_minor": {"type": "integer", "description": "With `price_changed`: the price now."},
        "currency": {"type": "string", "description": "With `price_changed`."},
        "order": {"type": "string", "description": "With `name_taken`, if your own order holds the name."},
    },
}
EVERYWHERE = {
    "400": "`invalid` or `parse_error`.",
    "401": "`not_authenticated` or `authentication_failed`.",
    "404": "`not_found`.",
    "429": "`throttled`. `Retry-After` gives the seconds to wait.",
    "503": "`unavailable`. It is safe to try again.",
}
WITH_A_BODY = {"413": "`too_large`.", "415": "`unsupported_media_type`: the body must be JSON."}


def describe_errors(result: dict[str, Any], **_: object) -> dict[str, Any]:
    result["components"]["schemas"]["Error"] = ERROR
    for path in result["paths"].values():
        for operation in path.values():
            responses = {status: {"description": text} for status, text in EVERYWHERE.items()}
            for right in {"staff", "manage"} & set(operation["tags"]):
                responses["403"] = {"description": f"`permission_denied`: this is not a {right} token."}
            if "requestBody" in operation:
                responses |= {status: {"description": text} for status, text in WITH_A_BODY.items()}
            operation["responses"] = dict(sorted((responses | operation["responses"]).items()))
            for status, response in operation["responses"].items():
                if int(status) >= 400:
                    response["content"] = {
                        "application/json": {"schema": {"$ref": "#/components/schemas/Error"}}
                    }
    return result
