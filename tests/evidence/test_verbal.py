import numpy as np
import pytest

from formantstat.errors import InputError
from formantstat.evidence.verbal import DEFAULT_SCALE, VerbalScale


@pytest.mark.parametrize(
    ("lr", "label"),
    [(1, None), (10, "weak"), (11, "moderate"), (1 / 1000, "moderately strong"), (1e7, "extremely strong")],
)
def test_a_limit_belongs_to_the_weaker_band(lr, label):
    assert DEFAULT_SCALE.strength(np.log10(lr)) == label


def test_a_laboratorys_own_scale():
    scale = VerbalScale.from_state({"limits": [30], "labels": ["slight", "clear"]})
    assert "clear support for the different-speaker" in scale.describe(-2)
    assert scale.bands() == [("above 1, up to 30", "slight"), ("above 30", "clear")]
    assert VerbalScale.from_state(scale.state()) == scale


@pytest.mark.parametrize(
    ("limits", "labels"), [([10], ["a"]), ([10, 5], [*"abc"]), (["x"], [*"ab"]), (3, "a")]
)
def test_an_impossible_scale_is_refused(limits, labels):
    with pytest.raises(InputError, match="verbal scale"):
        VerbalScale.from_state({"limits": limits, "labels": labels})
