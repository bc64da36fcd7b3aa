"""The script that a phonetician would write: Praat's pitch and Burg analyses, and a query for each value.

python plain_praat.py FOLDER AUDIO...    writes FOLDER/1.csv, FOLDER/2.csv and so on
"""

import csv
import sys
from pathlib import Path

import parselmouth
import soundfile

COLUMNS = ["time", "F1", "F2", "F3", "B1", "B2", "B3"]


def plain_measure(path):
    # Praat cannot read GSM.
    samples, rate = soundfile.read(path)
    sound = parselmouth.Sound(samples, rate)
    pitch = sound.to_pitch(time_step=0.01)
    formant = sound.to_formant_burg(time_step=0.01, max_number_of_formants=4, maximum_formant=4000)
    rows = []
    for time in formant.xs():
        if pitch.get_value_at_time(time) > 0:
            frequencies = [formant.get_value_at_time(number, time) for number in (1, 2, 3)]
            bandwidths = [formant.get_bandwidth_at_time(number, time) for number in (1, 2, 3)]
            if all(value > 0 for value in frequencies + bandwidths):
                rows.append([time, *frequencies, *bandwidths])
    return rows


if __name__ == "__main__":
    for number, audio in enumerate(sys.argv[2:], 1):
        with Path(sys.argv[1], f"{number}.csv").open("w", newline="") as file:
            csv.writer(file).writerows([COLUMNS, *plain_measure(audio)])
