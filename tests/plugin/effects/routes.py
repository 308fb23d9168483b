from qgis_helpers import memory_layer

from effects import Case


def _lines(*ways):
    """Each is the x of its corners along one street, and who went that way."""

    def made(data):
        rows = [
            (f"LineString ({', '.join(f'{500_000 + x} {4_636_000 + trip}' for x in way)})", who)
            for trip, (way, who) in enumerate(ways)
        ]
        return memory_layer("LineString?crs=EPSG:32616&field=who:string", rows)

    return made


EAST = list(range(0, 3001, 100))
WEST = EAST[::-1]
CASES = [
    Case(
        "GROUP_FIELD",
        "who",
        only="findroutes",
        given={"INPUT": _lines(*[(EAST, "ann"), (EAST, "bob")] * 3)},
    ),
    Case("AT_TERMINI", False, only="findroutes", given={"INPUT": _lines(((EAST + WEST) * 3, "a"))}),
    Case(
        "MATCH",
        "EITHER_WAY",
        only="assign",
        given={"INPUT": _lines((WEST, "ann")), "KNOWN_ROUTES": _lines((EAST, "line"))},
    ),
]
