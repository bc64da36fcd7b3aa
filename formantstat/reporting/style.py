"""The look that all plots share."""

from io import BytesIO
from typing import Any

from matplotlib.figure import Figure

# Okabe and Ito's colours, which colour-blind readers can tell apart.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999", "#F0E442")
SAME, DIFFERENT, NEUTRAL = PALETTE[0], PALETTE[1], "#666666"


class Plot(Figure):
    """A figure that shows in a notebook without pyplot's global state."""

    def _repr_png_(self) -> bytes:
        image = BytesIO()
        self.savefig(image, format="png", dpi=110)
        return image.getvalue()


def new_figure(
    width: float = 5.5,
    height: float = 3.8,
    rows: int = 1,
    columns: int = 1,
    *,
    margins: tuple[float, float, float, float] | None = None,
) -> tuple[Plot, Any]:
    """A figure of this size in inches, and its axes (an array if there are several).

    `margins` (left, right, bottom, top; in inches) spare it the layout pass, which doubles the time to draw.
    """
    figure = Plot(figsize=(width, height), layout=None if margins else "constrained")
    if margins:
        left, right, bottom, top = margins
        figure.subplots_adjust(left / width, bottom / height, 1 - right / width, 1 - top / height)
    axes = figure.subplots(rows, columns)
    for panel in figure.axes:
        panel.set_prop_cycle(color=PALETTE)
        panel.spines[["top", "right"]].set_visible(False)
    return figure, axes
