from pathlib import Path

from effects import Case, made
from trajlab.core.simulation.fleet import simulate_buses


def bus_logs(data):
    path = Path(data["raw"]).with_name("bus_logs.gpkg")
    if not path.exists():
        simulate_buses().logs.to_file(path)
    return str(path)


USUAL = {"smooth": {"INPUT": made("raw")}}
CASES = [
    Case("AT_TERMINI", True, only="split", given={"INPUT": bus_logs}),
]
