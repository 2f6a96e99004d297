import json
import logging
import os
from collections.abc import Callable
from typing import NamedTuple

from fastapi import HTTPException
from fastapi.encoders import jsonable_encoder
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, ValidationError

from .db import transaction
from .web import Text, refusal

MODEL = os.environ.get("ANTHROPIC_MODEL") or "claude-opus-5-6"
MOST_TURNS = 10


class Tool(NamedTuple):
    description: str
    input: type[BaseModel]
    run: Callable  # Takes a connection and the input, as a route does.
    label: str  # What the user is shown once it has run.


class Question(BaseModel):
    text: Text
    history: list[dict] = []


def answer(question, system, tools):
    """Streams the model's work as lines of JSON: text, action, history or error."""
    if not os.environ.get("ANTHROPIC_API_KEY"):
        raise HTTPException(409, "To switch the assistant on, start the app with ANTHROPIC_API_KEY set.")
    events = converse([*question.history, {"role": "user", "content": question.text}], system, tools)
    return StreamingResponse((json.dumps(event) + "\n" for event in events), media_type="application/x-ndjson")


def converse(messages, system, tools):
    import anthropic  # Here, because it would slow every start.

    client = anthropic.Anthropic()
    offered = [
        {"name": name, "description": tool.description, "input_schema": tool.input.model_json_schema()}
        for name, tool in tools.items()
    ]
    request = {"model": MODEL, "max_tokens": 16_000, "system": system, "tools": offered}
    try:
        for _ in range(MOST_TURNS):
            with client.messages.stream(**request, messages=messages) as stream:
                yield from ({"text": text} for text in stream.text_stream)
                reply = stream.get_final_message()
            if reply.stop_reason not in ("end_turn", "tool_use"):
                yield {"error": "The assistant did not finish. Ask in another way, or for less."}
                return
            results = []
            for call in reply.content:
                if call.type == "tool_use":
                    outcome = yield from use(tools, call)
                    results.append({"type": "tool_result", "tool_use_id": call.id, **outcome})
            if reply.content:
                messages.append({"role": "assistant", "content": [block.to_dict() for block in reply.content]})
            if results:
                messages.append({"role": "user", "content": results})
            yield {"history": messages}
            if not results:
                return
        yield {"error": "The assistant stopped after many steps. Ask it to go on."}
    except Exception:
        logging.exception("The assistant failed")
        yield {"error": "The assistant could not answer. Try again."}


def use(tools, call):
    if not (tool := tools.get(call.name)):
        return {"content": "There is no such tool.", "is_error": True}
    try:
        with transaction() as db:
            result = jsonable_encoder(tool.run(db, tool.input.model_validate(call.input)))
    except ValidationError as error:
        return {"content": refusal(error.errors())["detail"], "is_error": True}
    except HTTPException as error:
        return {"content": str(error.detail), "is_error": True}
    yield {"action": {"tool": call.name, "label": tool.label, "result": result}}
    return {"content": json.dumps(result)}
