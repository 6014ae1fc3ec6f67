"""The verdict on a mode as it is shown: needed or not, allowed or not, by what margin and why."""

from collections.abc import Sequence

from pydantic import AwareDatetime, BaseModel, Field

from app.advice.conditions import Condition, Unit
from app.advice.reasons import Reason
from app.grain.log import Mode


class ModePermit(BaseModel):
    mode: Mode
    allowed: bool
    margin: float | None = Field(description="Distance to the deciding limit, negative beyond it; null for a yes or no")
    margin_unit: Unit | None
    reasons: list[Reason] = Field(description="If allowed, every limit; otherwise those that are not met")


class Wetting(BaseModel):
    """What conditioning has done to this lot. Each hour's advice hands it on to the next."""

    since: AwareDatetime
    sample_time: AwareDatetime = Field(description="Of the sample that the estimate rests on")
    sample_pct: float
    moisture_pct: list[float] = Field(description="Estimated, in thin layers from where the air comes in")
    advised_pct: list[float] | None = Field(None, description="The same, if every go-ahead was followed")
    unfollowed_h: float = Field(0, description="Hours of conditioning that the estimate lacks")
    hours_left: float | None = Field(None, description="Set while nothing can be estimated")
    bar: Reason | None = Field(None, description="Why it must not go on")


class ModeVerdict(ModePermit):
    needed: bool
    need: Reason = Field(description="Why it is needed, or is not")
    usable: bool = Field(True, description="False if this house could never use it, as its facts stand")
    wetting: Wetting | None = Field(None, description="For conditioning, once the warehouse has a target moisture")


def permit_of(mode: Mode, conditions: Sequence[Condition]) -> ModePermit:
    failed = [condition for condition in conditions if not condition.met]
    deciding = failed[0] if failed else min((c for c in conditions if c.unit == "°C"), key=lambda c: c.margin or 0)
    return ModePermit(
        mode=mode,
        allowed=not failed,
        margin=None if deciding.margin is None else round(deciding.margin, 2),
        margin_unit=deciding.unit,
        reasons=[condition.reason for condition in failed or conditions],
    )
