import gzip
import json
import logging

import pytest
from recordings import NOON, fit, fit_definition, gpx, tcx, write, zipped

from trajlab.core.io.files import read
from trajlab.core.io.frames import to_points
from trajlab.core.progress import Progress

INDOORS = fit(fit_definition(20, [(3, "B")]) + b"\0\x60")
PLT = "Geolife\nWGS 84\nFeet\nReserved\n0,2\n0\n" + "".join(
    f"39.9{step},116.3,0,100,0,2021-03-20,12:0{step}:00\r\n" for step in range(4)
)


@pytest.fixture(params=["zipped", "unpacked"])
def export(request, tmp_path):
    """Reads these files, and gives the tracks, the warnings and the rest of the log."""

    def read_export(files):
        path = tmp_path / "export"
        if request.param == "zipped":
            path = write(path.with_suffix(".zip"), zipped(files))
        for name, content in files.items():
            write(tmp_path / "export" / name, content)
        log = {logging.WARNING: [], logging.INFO: []}
        tracks = read(path, progress=Progress(log=lambda level, text: log[level].append(text)))
        return tracks, log[logging.WARNING], "\n".join(log[logging.INFO])

    return read_export


def test_stravas_export_names_its_activities_and_counts_the_rest(export):
    tracks, warnings, log = export(
        {
            "activities.csv": "Aktivitäts-ID,Datum,Name,Art,Beschreibung,Dateiname\n"
            '1,"Mar 20, 2021",Zum See,Radfahrt,"a\nb",activities/1.fit.gz\n'
            "2,,Commute,Run,,activities/2.gpx\n3,,Hike,Hike,,activities/3.tcx.gz\n"
            "4,,Rollers,Ride,,activities/4.fit.gz\n5,,By hand,Swim,,\n",
            "activities/1.fit.gz": gzip.compress(fit()),
            "activities/2.gpx": gpx(),
            "activities/3.tcx.gz": gzip.compress(tcx().encode()),
            "activities/4.fit.gz": gzip.compress(INDOORS),
            "privacy_zones.csv": "Latitude,Longitude\n48,11\n49,12\n",
            "routes/1.gpx": gpx(),
            "media/a.jpg": "",
        }
    )
    assert tracks.table["name"].tolist() == ["Zum See", "Commute", "Hike"]
    assert tracks.table["type"].tolist() == ["Radfahrt", "Run", "Hike"]
    assert not warnings
    assert "2 .csv, 1 .jpg, 1 .gpx, 1 .fit" in log


def test_garmins_export_is_named_by_time_through_its_inner_archives(export):
    activities = [
        {"name": name, "activityType": "running", "beginTimestamp": start * 1000, "duration": 9e4}
        for name, start in (("Later", NOON + 9000), ("First", NOON - 20))
    ]
    uploads = {f"me_{i}.fit": fit(start=NOON + i) for i in (0, 5000, 9000)} | {"sleep.fit": INDOORS}
    tracks, warnings, _ = export(
        {
            "DI_CONNECT/DI-Connect-Fitness/me_0_summarizedActivities.json": json.dumps(
                [{"summarizedActivitiesExport": activities}]
            ),
            "DI_CONNECT/DI-Connect-Uploaded-Files/UploadedFiles_0-_Part1.zip": zipped(uploads),
            "customer_data/customer.json": "{}",
        }
    )
    assert tracks.table["name"].fillna("").tolist() == ["First", "", "Later"]
    assert not warnings


def test_takeouts_summaries_do_not_double_its_records(export):
    place = {"latitudeE7": 480000000, "longitudeE7": 110000000}
    records = [place | {"timestampMs": f"{NOON + i:.0f}000"} for i in range(3)]
    visit = {"location": place, "duration": {"startTimestampMs": "1", "endTimestampMs": "2"}}
    tracks, warnings, _ = export(
        {
            "Takeout/History/Records.json": json.dumps({"locations": records}),
            "Takeout/History/Semantic/2021/2021_MARCH.json": json.dumps(
                {"timelineObjects": [{"placeVisit": visit}]}
            ),
        }
    )
    assert (tracks.counts.tolist(), warnings) == ([3], [])


def test_geolifes_folders_give_the_mover_and_its_labels_the_mode(export):
    labels = "Start Time\tEnd Time\tTransportation Mode\r\n" + "".join(
        f"2021/03/20 12:0{first}:00\t2021/03/20 12:0{last}:30\t{mode}\r\n"
        for first, last, mode in ((0, 1, "walk"), (3, 9, "bus"))
    )
    files = {f"Data/{user}/Trajectory/1.plt": PLT for user in ("007", "010")}
    tracks, warnings, _ = export(files | {"Data/010/labels.txt": labels})
    assert tracks.table["mover_id"].tolist() == ["007", "010"]
    assert to_points(tracks)["mode"].fillna("").tolist() == [""] * 4 + ["walk", "walk", "", "bus"]
    assert not warnings
