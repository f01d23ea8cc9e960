"""Train in float32 where a suite asks for bfloat16 and the hardware would only emulate it.

The plan itself changes. So the keys, the stored records and the report all give the precision that
was used, and a float32 model is never taken for a bfloat16 one.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

from bench.plan.trials import Arm, Plan
from bench.trial.recipe import Recipe


def with_native_precision(
    plan: Plan,
    has_bf16: Callable[[bool], bool],
    is_stored: Callable[[Arm, int], bool],
    say: Callable[[str], None],
) -> Plan:
    """Return the plan with float32 in place of emulated bfloat16, and say what changed.

    `has_bf16(gpus)` answers for the hardware that a trial gets, if it may use GPUs or if not. An
    arm that already has bfloat16 models in the store keeps that precision, so that nothing is
    trained again and its seeds stay alike.
    """
    native, arms, changed, slow = cache(has_bf16), dict(plan.arms), set(), set()
    for name, arm in plan.arms.items():
        if arm.spec.recipe.precision != "bf16" or not arm.spec.recipe.epochs:
            continue
        stored = [is_stored(arm, seed) for seed in plan.seeds(arm, plan.suite.seeds)]
        if all(stored) or native(arm.resources.gpus != 0):
            continue
        if any(stored):
            slow.add(arm.model)
        else:
            changed.add(arm.model)
            arms[name] = replace(arm, spec=replace(arm.spec, recipe=in_float32(arm.spec.recipe)))
    if changed:
        say(
            "This hardware only emulates bf16, which is many times slower than float32. These "
            f"models train in float32: {', '.join(sorted(changed))}."
        )
    if slow:
        say(
            f"These models have seeds that were trained in bf16: {', '.join(sorted(slow))}. Their "
            "other seeds train in bf16 too, which this hardware only emulates. It may be faster to "
            "train them all again with --set train.precision=fp32."
        )
    return replace(plan, arms=arms)


def in_float32(recipe: Recipe) -> Recipe:
    return recipe.model_copy(update={"precision": "fp32"}) if recipe.precision == "bf16" else recipe
