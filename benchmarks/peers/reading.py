"""Libraries that read FIT and NMEA. Prints each one's seconds and latitudes for each file."""

import json
import sys
import time
import warnings
from pathlib import Path

import fitdecode
import fitfast
import pynmea2
import pynmeagps

DEGREE = 2**31 / 180


def with_fitdecode(path):
    frames = fitdecode.FitReader(path, check_crc=fitdecode.CrcCheck.DISABLED)
    data = (frame for frame in frames if frame.frame_type == fitdecode.FIT_FRAME_DATA)
    found = (
        each.get_value("position_lat", fallback=None) for each in data if each.name == "record"
    )
    return [latitude / DEGREE for latitude in found if latitude is not None]


def with_fitfast(path):
    latitudes = fitfast.records(path.read_bytes()).get("position_lat", [])
    return [float(latitude) for latitude in latitudes if latitude == latitude]


def fix_sentences(path):
    return [line for line in path.read_text().splitlines() if line[3:6] in ("RMC", "GGA")]


def with_pynmea2(path):
    return [pynmea2.parse(line).latitude for line in fix_sentences(path)][::2]


def with_pynmeagps(path):
    return [pynmeagps.NMEAReader.parse(line.encode()).lat for line in fix_sentences(path)][::2]


def measured(reader, path):
    start = time.perf_counter()
    try:
        latitudes = reader(path)
    except fitfast.FitDecodeError:
        latitudes = None
    return time.perf_counter() - start, latitudes


warnings.simplefilter("ignore")
paths = [Path(name) for name in sys.argv[1:]]
readers = {".fit": (with_fitdecode, with_fitfast), ".nmea": (with_pynmea2, with_pynmeagps)}
results = {
    reader.__name__.removeprefix("with_"): [measured(reader, path) for path in paths]
    for reader in readers[paths[0].suffix]
}
print(json.dumps(results))
