"""Where a depot's database is, and what to read from it. Imported with the settings, so it stays light."""

from datetime import date
from typing import Any, Literal, Self

from pydantic import Field, SecretStr, model_validator

from app.sources.settings import Meaning, ReadOptions

PRESET_COLUMNS: dict[str, dict[Meaning, str]] = {
    "platform": {"warehouse": "hwdm", "time": "jcsj", "packed": "lswdzjh"},
    "testdata": {"time": "TestDate", "blob": "TSet"},
}


class SourceSettings(ReadOptions):
    """A table or SELECT in a depot's MySQL."""

    host: str = "127.0.0.1"
    port: int = Field(3306, ge=1, le=65535)
    user: str
    password: SecretStr = SecretStr("")
    database: str
    tls: Literal["auto", "required", "old", "off"] = Field(
        "auto", description="auto: TLS 1.2 or later if the server offers TLS; old: also 1.0 and 1.1"
    )
    table: str | None = Field(None, description="A table or view")
    query: str | None = Field(None, description="A SELECT, in place of a table")
    preset: Literal["platform", "testdata"] | None = Field(None, description="Names the columns of a standard table")
    charset: Literal["gbk", "gb2312", "gb18030", "utf8", "utf8mb4"] | None = Field(
        None, description="What latin1 and binary columns really hold; other columns declare their own"
    )
    all_warehouses: bool = Field(False, description="Every row holds for every warehouse, as a weather station's do")
    since: date | None = Field(None, description="Leave older rows unread")
    timeout_s: int = Field(60, ge=1, le=3600, description="How long to wait for an answer")

    @model_validator(mode="before")
    @classmethod
    def _apply_preset(cls, stated: Any) -> Any:
        if not isinstance(stated, dict) or str(stated.get("preset")).lower() not in PRESET_COLUMNS:
            return stated
        preset, own = stated["preset"].lower(), stated.get("columns", {})
        table = {"table": "TestData"} if preset == "testdata" and "query" not in stated else {}
        columns = {**PRESET_COLUMNS[preset], **own} if isinstance(own, dict) else own
        return {**table, **stated, "preset": preset, "columns": columns}

    @model_validator(mode="after")
    def _table_or_query(self) -> Self:
        if bool(self.table) == bool(self.query):
            raise ValueError("give either table or query")
        return self

    def hint(self, name: str, value: str) -> str:
        if name == "fault_value":
            return f"fault_values = [{value}]"
        return f"{name} = {value}" if name.endswith("_scale") else f'{name} = "{value}"'

    def column_hint(self, meaning: str, name: str = "NAME") -> str:
        return f'columns.{meaning} = "{name}"'
