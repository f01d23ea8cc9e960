"""How a model is trained, and what a trial may use. A suite's keys of the same names set them."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from bench.fields import Amount, Count, Entry, Positive, Share, Whole, lower

MOST_SECONDS = 100_000_000  # three years; timers take little more


class Recipe(Entry):
    epochs: Annotated[Whole, Field(ge=0)] = 6
    batch_size: Count = 64
    lr: Positive = 3e-3
    weight_decay: Amount = 0.0
    precision: Annotated[Literal["fp32", "bf16"], BeforeValidator(lower)] = "fp32"
    fraction: Share = 1.0
    stop_at: Share | None = None
    workers: Count = 1


class Resources(Entry):
    cpus: Positive | None = None
    gpus: Amount | None = None
    time_limit: Annotated[Positive, AfterValidator(lambda s: min(s, MOST_SECONDS))] | None = None
    retries: Annotated[Whole, Field(ge=0)] = 3
