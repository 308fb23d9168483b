"""Small figures in one style."""

from matplotlib.figure import Figure

from ..harness import HERE

FOLDER = HERE.parent / "build" / "papers"
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7")
MARKERS = "os^D"
CVRR_CREDIT = "CROSS and LABOMNI: Morris and Trivedi, CVPR 2009"


def panels(titles, **options):
    figure = Figure(figsize=(4.2 * len(titles), 3.3), layout="constrained")
    axes = figure.subplots(1, len(titles), **options)
    for panel, title in zip(axes, titles, strict=True):
        panel.set_title(title, size=10)
        panel.spines[["top", "right"]].set_visible(False)
    return figure, axes


def draw_lines(panel, x, lines):
    """`lines` has the values of each line under its name."""
    for (name, values), colour, marker in zip(lines.items(), COLOURS, MARKERS, strict=False):
        panel.plot(x, values, color=colour, marker=marker, markersize=4, label=name)
    panel.set_ylim(bottom=0)


def save(figure, name, credit):
    FOLDER.mkdir(parents=True, exist_ok=True)
    figure.axes[0].legend(frameon=False, fontsize=9)
    figure.supxlabel(credit, size=8, color="dimgrey")
    figure.savefig(FOLDER / f"papers-{name}.png", dpi=90)
