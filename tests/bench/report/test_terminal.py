from io import BytesIO, TextIOWrapper

from rich.cells import cell_len
from rich.console import Console

from bench.report.terminal import show_verdicts
from tests.bench.report.synthetic import (
    NASTY,
    answer,
    synthetic_run,
    verdict,
    with_claims,
    with_summary,
)


def piped(shown, encoding="utf-8"):
    pipe = TextIOWrapper(BytesIO(), encoding, write_through=True)
    show_verdicts(Console(file=pipe, width=80, force_terminal=False), shown)
    return pipe.buffer.getvalue().decode(encoding)


def rows(text):
    return [" ".join(line.split()) for line in text.splitlines()]


def test_an_answer_alone_has_its_advice_and_a_command_on_one_line():
    command = "bench run " + "a-long-path/" * 8 + "suite.yaml --first-seed 5"
    more = {"advice": "Try fresh seeds:", "command": command, "caveats": ["Small data."]}
    shown = answer(verdict(), "open", sentence="Open. Who knows.", **more)
    assert rows(piped(with_claims([verdict()], [shown])))[1:6] == [
        "rotation: Capsules cope with turns.",
        "Open. Who knows.",
        "Small data.",
        "Try fresh seeds:",
        command,
    ]


def test_a_run_ends_with_its_answers_and_no_control():
    rival, control = verdict("refuted", (0.6, 0.7)), verdict(baseline="uniform", role="control")
    text = piped(with_claims([rival, control], [answer(rival)]))
    assert answer(rival).sentence in " ".join(text.split())
    assert "uniform" not in text
    assert len(text.splitlines()) <= 6


def test_a_caveat_of_every_answer_is_said_once():
    verdicts = [verdict(id=name, claim=name) for name in "ab"]
    answers = [answer(v, caveats=["Small data.", f"Only {v.id}."]) for v in verdicts]
    lines = rows(piped(with_claims(verdicts, answers)))
    assert [lines.count(text) for text in ("Small data.", "Only a.", "Only b.")] == [1, 1, 1]


def test_an_old_run_keeps_its_verdicts_and_says_how_to_get_answers():
    text = piped(with_claims([verdict(), verdict("inconclusive", (0.73, 0.7), "uniform")]))
    assert "better vs cnn: +5.0 pt (+3.0 to +7.0)" in rows(text)
    assert "after Holm's correction" in " ".join(text.split())
    assert "Running the suite again gives one answer" in " ".join(text.split())


def test_names_are_text_and_nothing_is_cut_at_eighty_columns():
    text = piped(synthetic_run(models=[*NASTY, ":cat:", "\x1b[31m"], extras=True))
    assert all(name in text for name in [*NASTY, ":cat:"])
    assert "\x1b" not in text
    assert "…" not in text
    assert max(map(cell_len, text.splitlines())) <= 80


def test_an_ascii_pipe_gets_plain_signs():
    assert "(-1.1 to -0.1)" in " ".join(piped(synthetic_run(models=NASTY), "ascii").split())


def test_failures_and_warnings_come_before_the_answers():
    run = synthetic_run(failed=["cnn"])
    trials = [t.model_copy(update={"warnings": ["ended at chance"]}) for t in run.summary.trials]
    lines = rows(piped(with_summary(run, trials=trials[:1])))
    before = lines[: lines.index("rotated: capsnet wins under rotated.")]
    assert "cnn, seeds 0, 1 and 2: loss is NaN" in before
    assert "capsnet, seed 0: ended at chance" in before


def test_only_a_smoke_run_says_that_it_proves_nothing():
    assert "proves nothing" in piped(synthetic_run(profile="smoke"))
    assert "proves nothing" not in piped(synthetic_run(profile="quick"))
