import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import formantstat as fs
from formantstat.casework.corpus import Omission
from formantstat.errors import FormantstatWarning, OutputError
from formantstat.io.files import file_sha256
from formantstat.reporting.wording import ratio


def test_a_case_report_gives_the_figures_apart_and_stands_alone(system, case_frames, page_of):
    result = system.compare(*case_frames, case={"Reference": "2027/14"})
    page, text = page_of(result)
    assert f"Likelihood ratio (LR): {ratio(result.log10_lr)} (log₁₀ LR = {result.log10_lr:.2f})" in text
    assert f"Score {result.score:.4g} On the method's own scale. Not a likelihood ratio." in text
    assert f"before bounding {result.log10_lr_unbounded:.2f} Not to be reported" in text
    wanted = [result.statement, result.case.same_speaker, result.case.different_speaker, "Men reading aloud"]
    wanted += ["Reference 2027/14", "above 1,000,000 extremely strong", "Engine native", "Seed 1"]
    wanted += [f"{part:.3f}" for part in result.contributions.values()] + ["Pitch (F0) was not used"]
    assert [one for one in wanted if one not in text] == []
    assert "optimistic" not in text
    assert [image["src"][:22] for image in page("img")] == ["data:image/png;base64,"] * 2
    assert not page(["a", "link", "script"])


@pytest.mark.parametrize(("score", "favoured", "bound"), [(1e3, "same", 1), (-1e3, "different", 0)])
def test_an_extreme_score_is_reported_at_its_bound(system, case_frames, page_of, score, favoured, bound):
    _, text = page_of(replace(system.compare(*case_frames), score=score))
    size = ratio(abs(system.calibration.bounds[bound]))
    assert f"about {size} times as probable if the {favoured}-speaker proposition is true as" in text
    assert "held at the strongest value" in text and "extrapolation" in text


def test_the_share_of_pitch_is_stated(system, case_frames, page_of):
    _, text = page_of(replace(system.compare(*case_frames), contributions={"F1": 3.0, "F0": -1.0}))
    assert "Pitch (F0) carries 25% of the score" in text


def test_a_refused_case_has_reasons_and_remedies_and_no_lr(system, case_frames, page_of):
    with pytest.warns(FormantstatWarning):
        result = system.compare(case_frames[0], case_frames[1].head(100))
    page, text = page_of(result)
    assert "No likelihood ratio can be reported" in text and "OUTSIDE" in text
    assert result.reasons and all(line in text for line in (*result.reasons, *result.remedies))
    assert not any(words in text for words in ("log₁₀ LR", "times as probable", "support for", "Score"))
    assert len(page("img")) == 1


def test_each_audio_file_is_identified(example, page_of, train_quickly):
    system = train_quickly(example / "reference.csv")
    files = example / "suspect.wav", example / "call.wav"
    result = system.compare(*files, questioned_part={"start": 0.5, "channel": 1})
    _, text = page_of(result)
    assert all(file_sha256(file) in text for file in files)
    assert "pcm_s16le at 8,000 Hz" in text and "channel 1, 0.5 s to the end" in text
    dropped = result.known.recording.parts[0].dropped
    assert dropped and all(f"{count:,} {reason}" in text for reason, count in dropped.items())


def test_a_validation_report_counts_and_lists(system, page_of):
    omitted = Omission("broken.wav", "It is empty.", skipped=True), Omission("spare.wav", "It is spare.")
    validation = replace(system.validation, omitted=omitted, outside=(("short.wav", "Too short."),))
    page, text = page_of(validation)
    metrics, trials = validation.metrics, validation.trials
    assert "Cllr {:.3f} {:.3f} to {:.3f}".format(metrics["cllr"], *metrics["intervals"]["cllr"]) in text
    same, different = (trials["log10_lr"][trials["same_speaker"] == kind] for kind in (True, False))
    assert f"At all {(same < 0).sum()} of {len(same)} " in text
    assert f" {(different > 0).sum()} of {len(different):,} " in text
    assert all(one in text for one in ("broken.wav It is empty.", "spare.wav", "short.wav Too short."))
    assert "rests on only 19 speakers" in text
    assert len(page("img")) == 6


def test_split_recordings_are_labelled_throughout(speech, case_frames, train_quickly, page_of):
    frames, suspect = speech
    system = train_quickly(
        frames[(frames["speaker"] != suspect) & (frames["session"] == "1")], split_recordings=True
    )
    with pytest.warns(FormantstatWarning):
        result = replace(system.compare(*case_frames), score=0.1, checks=())
    for one, plain_figures in ((system.validation, 0), (result, 1)):
        page, _ = page_of(one)
        assert "optimistic" in page.blockquote.text
        assert (
            sum("optimistic" not in caption.text.lower() for caption in page("figcaption")) == plain_figures
        )


def test_a_useless_system_is_called_so(system, page_of):
    trials = system.validation.trials
    noise = trials.assign(score=-trials["score"])
    with pytest.warns(FormantstatWarning):
        evaluation = fs.cross_validate(noise)
    _, text = page_of(replace(system.validation, evaluation=evaluation))
    assert "The system gives no LR in any case" in text


def test_many_trials_make_a_small_report(system, page_of):
    known, questioned = np.divmod(np.arange(400**2), 400)
    lrs = np.random.default_rng(1).normal(4.0 * (known == questioned) - 2)
    columns = dict.fromkeys(("score", "log10_lr", "log10_lr_unbounded"), lrs)
    evaluation = fs.evaluate(
        pd.DataFrame({"known_speaker": known, "questioned_speaker": questioned} | columns)
    )
    evaluation.metrics["bounds"] = [-2.0, 4.0]
    page, text = page_of(replace(system.validation, evaluation=evaluation, held_out=True))
    assert "159,600 different-speaker trials, on 400 new speakers" in text
    assert len(str(page)) < 1_000_000


def test_the_same_case_gives_the_same_bytes(system, case_frames, page_of):
    assert page_of(system.compare(*case_frames))[0] == page_of(system.compare(*case_frames))[0]


def test_another_suffix_is_refused(system, case_frames, tmp_path):
    with pytest.raises(OutputError, match="quarto render"):
        system.compare(*case_frames).report(tmp_path / "case.pdf")
    assert not list(tmp_path.iterdir())


def test_the_case_report_imports_nothing_slow():
    code = (
        "import sys, formantstat.reporting.case_report;"
        "sys.exit(any(name in sys.modules for name in ('matplotlib.pyplot', 'statsmodels', 'scipy.stats')))"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_tokens_are_counted_and_given_no_duration(speech, case_frames, page_of):
    frames, suspect = speech

    def tokens(rows):
        return rows.iloc[::20].drop(columns=["time", "measured"])

    system = fs.train(tokens(frames[frames["speaker"] != suspect]), method="two_level", engine="native")
    _, text = page_of(system.compare(*map(tokens, case_frames)))
    assert "Tokens kept 40 Tokens dropped none" in text and "SHA-256 of its values" in text
    assert "seconds of vowels" not in text
