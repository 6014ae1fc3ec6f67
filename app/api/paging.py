"""Lists, a page at a time."""

from collections.abc import Sequence
from typing import Annotated, Generic, TypeVar

from fastapi import Depends, Query
from pydantic import BaseModel, Field

Item = TypeVar("Item")


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    total: int = Field(description="Items on all pages")
    next_offset: int | None = Field(description="The `offset` of the next page; null on the last")


class PageRequest(BaseModel):
    offset: int
    limit: int

    def of(self, items: Sequence[Item], total: int) -> Page[Item]:
        """From the items of this page."""
        end = self.offset + self.limit
        return Page(items=list(items), total=total, next_offset=end if end < total else None)

    def cut(self, everything: Sequence[Item]) -> Page[Item]:
        return self.of(everything[self.offset : self.offset + self.limit], len(everything))


async def _page_request(
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0, limit: Annotated[int, Query(ge=1, le=1000)] = 100
) -> PageRequest:
    return PageRequest(offset=offset, limit=limit)


Paging = Annotated[PageRequest, Depends(_page_request)]
