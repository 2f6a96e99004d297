from typing import Annotated, Any

from fastapi import Depends
from pydantic import StringConstraints

from .db import transaction


def connection():
    with transaction() as db:
        yield db


# With this scope the transaction commits before the response is sent, not after.
Db = Annotated[Any, Depends(connection, scope="function")]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=10_000)]

SENTENCES = {
    "missing": "Fill this in.",
    "string_too_short": "Use at least {min_length} characters.",
    "string_too_long": "Use at most {max_length} characters.",
    "int_parsing": "Enter a whole number.",
    "float_parsing": "Enter a number.",
    "greater_than_equal": "Enter {ge} or more.",
    "less_than_equal": "Enter {le} or less.",
    "value_error": "{error}",
}


def refusal(errors):
    """Pydantic's errors in plain words. A validator's own ValueError is shown as it is."""
    fields = {}
    for error in errors:
        is_blank = isinstance(error["input"], str) and not error["input"].strip()
        sentence = SENTENCES.get("missing" if is_blank else error["type"])
        name = ".".join(str(part) for at, part in enumerate(error["loc"]) if at or part not in ("body", "query"))
        fields.setdefault(name, sentence.format(**error.get("ctx", {})) if sentence else error["msg"])
    return {"detail": " ".join(f"{name}: {why}" if name else why for name, why in fields.items()), "fields": fields}
