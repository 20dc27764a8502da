"""Draws the workloads that ran on several systems as bars, each scaled to its own fastest."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from .report import Result
from .systems import QUIPU

WIDTH, NAME_END, BAR_START, BAR_WIDTH, ROW = 760, 250, 258, 400, 17
STYLE = "font: 12px system-ui, sans-serif; fill: #1f2328"
COLOURS = {True: "#b4451f", False: "#9aa4af"}


def bars(results: Sequence[Result], top: int) -> Iterator[str]:
    fastest = max(result.events_per_s for result in results)
    yield f'<text x="12" y="{top + 11}" font-weight="600">{results[0].workload}</text>'
    for number, result in enumerate(results):
        y = top + number * ROW
        width = max(1, round(BAR_WIDTH * result.events_per_s / fastest))
        colour = COLOURS[result.system == QUIPU.name]
        yield f'<text x="{NAME_END}" y="{y + 11}" text-anchor="end">{result.system}</text>'
        yield f'<rect x="{BAR_START}" y="{y}" width="{width}" height="{ROW - 4}" fill="{colour}"/>'
        yield f'<text x="{BAR_START + width + 6}" y="{y + 11}">{result.events_per_s:,}</text>'


def chart(results: Sequence[Result]) -> str:
    title = "Events a second; longer is better"
    shapes = [f'<text x="12" y="20" font-weight="600">{title}</text>']
    top = 2 * ROW
    for _, group in groupby(results, key=lambda result: result.workload):
        if len(rows := list(group)) > 1:
            shapes += bars(rows, top)
            top += (len(rows) + 1) * ROW
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {top}" style="{STYLE}">',
        f"<title>{title}</title>",
        '<rect width="100%" height="100%" fill="#fff"/>',
        *shapes,
        "</svg>\n",
    ]
    return "\n".join(lines)
