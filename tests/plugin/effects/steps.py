from effects import Case, made
from effects.reading import PLAIN, table

STEPS = ("clean", "split", "removeoutliers", "stops", "fillgaps", "sweep")
USUAL = {name: {"INPUT": made("raw")} for name in STEPS}
GAPS = table("gaps", lambda fixes: fixes[fixes.groupby("trip_id").cumcount() % 16 < 11])
CASES = [
    Case("MAX_SPEED", 8),
    Case("MIN_POINTS", 150),
    Case("MAX_GAP", 20),
    Case("MAX_STOP", 70),
    Case("SPLIT_FIELD", "stage", given=PLAIN),
    Case("MIN_TIME", 3000),
    Case("STOP_EPS", 200),
    Case("MIN_GAP", 3000, given=GAPS),
    Case("FILL", "STRAIGHT", given=GAPS),
]
