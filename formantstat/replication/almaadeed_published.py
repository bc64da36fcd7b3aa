"""The figures that Almaadeed, Aggoun and Amira (2016) print. Their graphs give no numbers."""

SCHEME, NETWORK, GMM, GMM_UBM = "almaadeed2016", "BPNN", "GMM", "GMM-UBM"
BEST_COMPONENTS = 12

# Each tuple is for YOHO, NIST, TI_digits1 and TI_digits2.
ACCURACY = {  # Table 3
    SCHEME: (0.9423, 0.9215, 0.9687, 0.9734),
    NETWORK: (0.6214, 0.5451, 0.5758, 0.5912),
    GMM_UBM: (0.7584, 0.7273, 0.6942, 0.7359),
}
ACCURACY_BY_SECONDS = {  # Table 6
    1: (0.8378, 0.7254, 0.7856, 0.8012),
    2: (0.8946, 0.8528, 0.9125, 0.9189),
    3: ACCURACY[SCHEME],
}

# Seconds of training and of identification on YOHO. Tables 4 and 5 do not say for how many speakers.
TIMES = {SCHEME: (5.6, 0.15), NETWORK: (72.5, 0.08), GMM_UBM: (110, 3.6)}
TIMES_BY_SPEAKERS = {  # Table 2
    (GMM, 20): (68, 2.4),
    (GMM, 100): (251, 7.8),
    (GMM_UBM, 20): (110, 3.6),
    (GMM_UBM, 100): (430, 11.5),
}


def beside(figures: tuple[float, ...] | None) -> dict[str, float]:
    """YOHO's figure and the range over the four corpora, as columns."""
    if figures is None:
        return {}
    return {"published_accuracy": figures[0], "published_low": min(figures), "published_high": max(figures)}
