"""fasttrackpy with its defaults, on pieces of one second, since it is made for single vowels.

python fasttrack.py AUDIO    prints the processor seconds that it took for each second of the first ten
"""

import sys
import time

import parselmouth
import soundfile
from fasttrackpy import CandidateTracks

SECONDS = 10

samples, rate = soundfile.read(sys.argv[1])
pieces = [parselmouth.Sound(piece, rate) for piece in samples[: SECONDS * rate].reshape(SECONDS, rate)]
CandidateTracks(pieces[0])
started = time.process_time()
winners = [CandidateTracks(piece).winner for piece in pieces]
print((time.process_time() - started) / SECONDS)
