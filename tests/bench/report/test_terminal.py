from dataclasses import replace
from io import BytesIO, TextIOWrapper

from rich.cells import cell_len
from rich.console import Console

from bench.report.terminal import show_verdicts
from tests.bench.report.synthetic import NASTY, synthetic_run, verdict, with_summary


def piped(run, encoding="utf-8"):
    pipe = TextIOWrapper(BytesIO(), encoding, write_through=True)
    show_verdicts(Console(file=pipe, width=80, force_terminal=False), run)
    return pipe.buffer.getvalue().decode(encoding)


def rows(text):
    return [" ".join(line.split()) for line in text.splitlines()]


def test_a_claim_is_stated_once_with_a_line_for_each_baseline():
    open_question = verdict("inconclusive", (0.71, 0.7), "uniform", seeds_needed=12)
    lines = rows(piped(replace(synthetic_run(), verdicts=[verdict(), open_question])))
    start = lines.index("Claim: Capsules cope with turns.")
    assert lines[start + 1 : start + 5] == [
        "rotation: accuracy of capsnet on rotated photos",
        "supported vs cnn +5.0 pt (+3.0 to +7.0)",
        "inconclusive vs uniform +1.0 pt (−1.0 to +3.0)",
        "Needs about 12 seeds.",
    ]
    assert "1 claim, tested in 2 comparisons: 1 supported and 1 inconclusive." in lines


def test_names_are_text_and_nothing_is_cut_at_eighty_columns():
    regimes = {f"a-long-regime-{n}": "" for n in range(7)}
    text = piped(synthetic_run(models=[*NASTY, ":cat:", "\x1b[31m"], regimes=regimes, extras=True))
    assert all(name in text for name in [*NASTY, ":cat:", *regimes])
    assert "\x1b" not in text
    assert "…" not in text
    assert max(map(cell_len, text.splitlines())) <= 80


def test_an_ascii_pipe_gets_plain_signs():
    run = replace(synthetic_run(models=NASTY), verdicts=[verdict("refuted", (0.6, 0.7))])
    assert "-10.0 pt (-12.0 to -8.0)" in piped(run, "ascii")


def test_failures_and_warnings_are_named():
    run = synthetic_run(failed=["cnn"])
    trials = [t.model_copy(update={"warnings": ["ended at chance"]}) for t in run.summary.trials]
    lines = rows(piped(with_summary(run, trials=trials[:1])))
    assert "cnn failed" in lines
    assert "cnn, seeds 0, 1 and 2: loss is NaN" in lines
    assert "capsnet, seed 0: ended at chance" in lines


def test_only_a_smoke_run_says_that_it_proves_nothing():
    assert "proves nothing" in piped(synthetic_run(profile="smoke"))
    assert "proves nothing" not in piped(synthetic_run(profile="quick"))
