"""Bring the shapes of results.schema.json up to date with the dataclasses.

The meanings are written in that file, and are kept. A new key gets an empty description, to be filled in there. An
inherited key takes that of the class that declares it.
"""

import dataclasses
import json
import types
import typing
from pathlib import Path

from reportgen.analysis.results import Results
from reportgen.notices import Notice
from reportgen.snapshot import FORMAT_VERSION

HERE = Path(__file__).parent
SCALARS = {bool: "boolean", int: "integer", float: "number", str: "string", types.NoneType: "null"}


def meanings():
    """By kind of object, then by key."""
    current = json.loads((HERE / "results.schema.json").read_bytes())
    kinds = current["$defs"] | {"Results": current}
    return {
        name: {key: each["description"] for key, each in kind["properties"].items()} for name, kind in kinds.items()
    }


def schema():
    documented, definitions = meanings(), {}

    def meaning(kind, key):
        if key.endswith("_ci"):
            return f"The 95 % interval of {key.removesuffix('_ci')}, low then high"
        known = (documented.get(base.__name__, {}).get(key) for base in reversed(kind.__mro__))
        return next(filter(None, known), "")

    def record(kind, hints):
        hidden = {field.name for field in dataclasses.fields(kind) if not field.metadata.get("stored", True)}
        hints = {key: hint for key, hint in hints.items() if key not in hidden}
        properties = {key: {"description": meaning(kind, key), **shape(hint)} for key, hint in hints.items()}
        return {"type": "object", "properties": properties, "required": list(properties)}

    def shape(hint):
        origin, parts = typing.get_origin(hint), typing.get_args(hint)
        if hint is Notice:
            return shape(dict[str, typing.Any])
        if dataclasses.is_dataclass(hint):
            definitions[hint.__name__] = record(hint, typing.get_type_hints(hint))
            return {"$ref": f"#/$defs/{hint.__name__}"}
        if origin in (types.UnionType, typing.Union):
            return {"anyOf": list(map(shape, parts))}
        if origin is typing.Literal:
            return {"enum": list(parts)}
        if origin is dict:
            return {"type": "object", "additionalProperties": shape(parts[1])}
        if origin in (list, tuple):
            length = {"minItems": len(parts), "maxItems": len(parts)} if origin is tuple and ... not in parts else {}
            return {"type": "array", "items": shape(parts[0]), **length}
        return {} if hint is typing.Any else {"type": SCALARS[hint]}

    top = record(Results, {"format_version": int, "versions": dict[str, str], **typing.get_type_hints(Results)})
    top["properties"]["format_version"]["const"] = FORMAT_VERSION
    optional = {field.name for field in dataclasses.fields(Results) if field.default is None}
    top["required"] = [key for key in top["required"] if key not in optional]
    header = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "reportgen results.json"}
    return header | top | {"$defs": definitions}


if __name__ == "__main__":
    (HERE / "results.schema.json").write_text(json.dumps(schema(), indent=2, ensure_ascii=False) + "\n", "utf-8")
