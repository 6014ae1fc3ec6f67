"""Messages as fields of the API's answers, and of what is stored."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, Field, PlainSerializer, PlainValidator, SerializationInfo, WithJsonSchema

from app.wording.callers import options_named
from app.wording.messages import Message, restored

STORED = "stored"  # as the `context` of `model_dump`, it keeps each message whole


def _read(value: Any) -> Message:
    """Earlier releases stored the English alone."""
    text = restored(value)
    return text if isinstance(text, Message) else Message.plain(text)


def _written(message: Message, info: SerializationInfo) -> Any:
    return message.as_json(stored=True) if info.context == STORED else message.spoken()


Spoken = Annotated[Message, PlainValidator(_read), PlainSerializer(_written), WithJsonSchema({"type": "string"})]


class Coded(BaseModel):
    code: str = Field(description="The same in every language")
    values: dict[str, Any] = Field(description="What the sentence quotes. `where` is its file, line, warehouse or key")
    options: list[str] = Field(description="The query parameters that the sentence names")

    @classmethod
    def of(cls, message: Message) -> Self:
        return cls(**message.as_json(), options=options_named(message))
