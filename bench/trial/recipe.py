"""How a model is trained, and what a trial may use. A suite's keys of the same names set them."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    SerializerFunctionWrapHandler,
    model_serializer,
    model_validator,
)

from bench.errors import unknown
from bench.fields import Amount, Count, Entry, Fraction, Positive, Real, Share, Whole, listed, lower
from bench.names import match

MOST_SECONDS = 100_000_000  # three years; timers take little more
BelowOne = Annotated[Real, Field(ge=0, lt=1)]


class OneOf(Entry):
    """An entry whose `use` chooses a kind. Each kind takes only some of the other keys."""

    TAKES: ClassVar[dict[str, tuple[str, ...]]]
    use: str

    @model_validator(mode="before")
    @classmethod
    def _spelt(cls, value: Any) -> Any:
        given = {"use": value} if isinstance(value, str) else value
        if not isinstance(given, dict):
            return value
        typed = given.get(match("use", given) or "")
        if (use := match(typed, cls.TAKES)) is None:
            problem = unknown(cls.__name__.lower(), typed, cls.TAKES).rstrip(".")
            raise ValueError(problem if typed else f"`use` must name one of {', '.join(cls.TAKES)}")
        keys = {}
        for key, item in given.items():
            if (name := match(key, ["use", *cls.TAKES[use]])) is None:
                raise ValueError(unknown(f"{use} option", key, cls.TAKES[use]).rstrip("."))
            if item is not None:
                keys[name] = item
        return keys | {"use": use}

    @model_serializer(mode="wrap")
    def _taken(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {k: v for k, v in dump(self).items() if k == "use" or k in self.TAKES[self.use]}


class Optimizer(OneOf):
    TAKES = {"adamw": ("betas", "eps"), "adam": ("betas", "eps"), "sgd": ("momentum", "nesterov")}
    betas: tuple[BelowOne, BelowOne] = (0.9, 0.999)
    eps: Positive = 1e-8
    momentum: BelowOne = 0.0
    nesterov: bool = False

    @model_validator(mode="after")
    def _has_momentum(self) -> Self:
        if self.nesterov and not self.momentum:
            raise ValueError("nesterov needs a momentum above 0")
        return self


class Schedule(OneOf):
    TAKES = {
        "one-cycle": (),
        "cosine": (),
        "step": ("at", "factor"),
        "exponential": ("factor",),
        "constant": (),
    }
    at: Annotated[  # shares of the training
        list[Annotated[Fraction, Field(gt=0, lt=1)]], Field(min_length=1), BeforeValidator(listed)
    ] = [0.5, 0.75]
    factor: Share | None = None  # at each of them, or after each epoch

    @model_validator(mode="before")
    @classmethod
    def _spelt(cls, value: Any) -> Any:
        keys = super()._spelt(value)  # type: ignore[operator]
        usual = {"step": 0.1, "exponential": 0.9}
        if isinstance(keys, dict) and keys["use"] in usual:
            return {"factor": usual[keys["use"]]} | keys
        return keys


class Recipe(Entry):
    """The keys of a suite's `train`."""

    epochs: Annotated[Whole, Field(ge=0)] = 6
    batch_size: Count = 64
    lr: Positive = 3e-3
    weight_decay: Amount = 0.0
    optimizer: Optimizer = Optimizer(use="adamw")
    schedule: Schedule = Schedule(use="one-cycle")
    clip: Positive | None = None  # the most that the whole gradient's norm may be
    precision: Annotated[Literal["fp32", "tf32", "bf16"], BeforeValidator(lower)] = "fp32"
    fraction: Share = 1.0
    validate_on: Annotated[Literal["clean", "augmented"], BeforeValidator(lower)] = "clean"
    stop_at: Share | None = None
    workers: Count = 1


class Resources(Entry):
    """The keys of a suite's `resources`."""

    cpus: Positive | None = None
    gpus: Amount | None = None
    time_limit: Annotated[Positive, AfterValidator(lambda s: min(s, MOST_SECONDS))] | None = None
    retries: Annotated[Whole, Field(ge=0)] = 3
