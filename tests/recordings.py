"""Small files and layers for the tests of reading and writing."""

import io
import struct
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyproj
import shapely

from trajlab.core.io.features import Features
from trajlab.core.io.files import read
from trajlab.core.io.read_features import from_features
from trajlab.core.progress import Progress

NOON = 1616241600.0  # 2021-03-20T12:00:00Z
EARTH = pyproj.Geod(ellps="WGS84")


def iso(seconds):
    return f"{np.datetime64(int(seconds), 's')}Z"


def trkpt(step, time=None, inside="", tag="trkpt"):
    time = iso(NOON + 10 * step) if time is None else time
    stamp = f"<time>{time}</time>" if time else ""
    place = f'lat="{48 + step / 1000}" lon="{11 + step / 1000}"'
    return f"<{tag} {place}><ele>{500 + step}</ele>{stamp}{inside}</{tag}>\n"


def trk(points=None, name="Zoë"):
    points = map(trkpt, range(5)) if points is None else points
    return f"<trk><name>{name}</name><trkseg>\n{''.join(points)}</trkseg></trk>\n"


def gpx(body=None):
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<gpx version="1.1" xmlns="http://www.topografix.com/GPX/1/1">\n'
        f"{trk() if body is None else body}</gpx>\n"
    )


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def layer(wkts, crs="EPSG:4326", **attributes):
    shapes = shapely.to_wkb(shapely.from_wkt(wkts), flavor="iso")
    return Features(pd.DataFrame(attributes), pa.array(shapes, pa.large_binary()), "Unknown", crs)


def line(x, y):
    return f"LINESTRING ({', '.join(f'{a} {b}' for a, b in zip(x, y, strict=True))})"


def read_logged(source, **reading):
    """The tracks of a path or of features, and the log as one text."""
    log = []
    reader = from_features if isinstance(source, Features) else read
    tracks = reader(source, progress=Progress(log=lambda _, text: log.append(text)), **reading)
    return tracks, "\n".join(log)


def assert_same_points(actual, expected):
    assert actual.offsets.tolist() == expected.offsets.tolist()
    np.testing.assert_allclose(actual.coordinates(), expected.coordinates(), rtol=0, atol=1e-8)
    np.testing.assert_allclose(actual.t, expected.t, rtol=0, atol=1e-3)
    np.testing.assert_allclose(actual.z, expected.z)


def fit_position(step):
    return [round(degrees / 180 * 2**31) for degrees in (48 + step / 1000, -11 - step / 1000)]


def fit_definition(message, fields, local=0, order="<"):
    """`fields` are numbers, each with its code in `struct`."""
    head = struct.pack(f"{order}BxBHB", 0x40 | local, order == ">", message, len(fields))
    return head + b"".join(bytes([number, struct.calcsize(code), 0]) for number, code in fields)


def fit(body=None, start=NOON):
    if body is None:
        body = fit_definition(20, [(253, "I"), (0, "i"), (1, "i")])
        for step in range(5):
            body += struct.pack(
                "<BIii", 0, int(start) - 631_065_600 + 10 * step, *fit_position(step)
            )
    return struct.pack("<BBHI4s2x", 14, 16, 2100, len(body), b".FIT") + body + bytes(2)


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return content.getvalue()


def tcx(sport="Biking"):
    points = "".join(
        f"<Trackpoint><Time>{iso(NOON + 10 * step)}</Time><Position>"
        f"<LatitudeDegrees>{48 + step / 1000}</LatitudeDegrees>"
        f"<LongitudeDegrees>{11 + step / 1000}</LongitudeDegrees></Position>"
        f"<AltitudeMeters>{500 + step}</AltitudeMeters>"
        f"<HeartRateBpm><Value>{90 + step}</Value></HeartRateBpm></Trackpoint>\n"
        + "</Track></Lap><Lap><Track>"
        * (step == 2)
        for step in range(5)
    )
    return (
        '<?xml version="1.0"?><TrainingCenterDatabase xmlns="urn:tcx"><Activities>'
        f'<Activity Sport="{sport}"><Lap><Track>{points}</Track></Lap>'
        "<Creator><Name>Watch</Name></Creator></Activity></Activities></TrainingCenterDatabase>"
    )
