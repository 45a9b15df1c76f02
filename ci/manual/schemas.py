"""Says in words which values a key's JSON Schema allows."""

from typing import Any

from ci.manual.writing import either, number

Schema = dict[str, Any]

_FORMATS = {
    "path": "path",
    "date": "date",
    "date-time": "date and time",
    "ipvanyaddress": "IP address",
}


def values_of(model: Schema, key: str) -> str:
    return _words(model["properties"][key], model.get("$defs", {}))


def _words(schema: Schema, named: Schema) -> str:
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        return "text" if name == "Address" else _words(named[name], named)
    if "anyOf" in schema:
        choices = (_words(each, named) for each in schema["anyOf"] if each.get("type") != "null")
        return ", or ".join(choices)
    if choices_given := [schema["const"]] if "const" in schema else schema.get("enum"):
        return either(f"`{c}`" if isinstance(c, str) else str(c) for c in choices_given)
    return _of_a_type(schema, named)


def _of_a_type(schema: Schema, named: Schema) -> str:
    match schema["type"]:
        case "boolean":
            return "true or false"
        case "integer" | "number":
            return ", ".join(filter(None, (schema["type"], _limits(schema))))
        case "string":
            return _FORMATS.get(schema.get("format", ""), "text")
        case "array" if "prefixItems" in schema:
            return f"[{'; '.join(_words(each, named) for each in schema['prefixItems'])}]"
        case "array":
            item = _words(schema["items"], named)
            most = f"up to {number(schema['maxItems'])} " if "maxItems" in schema else ""
            return f"{most}tables" if item == "table" else f"list of {most}{item}"
        case "object" if "enum" in schema.get("propertyNames", {}):
            return f"each: {_words(schema['additionalProperties'], named)}"
        case "object":
            return "table"
    raise ValueError(f"there are no words for {schema}")


def _limits(schema: Schema) -> str:
    least, above, most, below = (
        number(schema[key]) if key in schema else None
        for key in ("minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum")
    )
    low, high = least or (above and f"over {above}"), most or (below and f"under {below}")
    if low and high:
        return f"{low} to {high}"
    return f"{least} or more" if least else f"up to {most}" if most else low or high or ""
