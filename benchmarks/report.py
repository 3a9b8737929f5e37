"""The table and the chart of docs/performance.md."""

import math
import re
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from xml.sax.saxutils import escape

HEADER = "| Workload | Measure | `dotnet` | cilbridge | Ratio | Mono | Mono's ratio |\n|---|---|--:|--:|--:|--:|--:|"
NOT_BUILT = "not built"

LABEL_WIDTH, PLOT_WIDTH, MARGIN, ROW_HEIGHT, TOP = 370, 420, 50, 17, 58
LARGEST_POWER = 4  # the axis runs from 1/16 to 16
WIN, LOSS, MONO = "#2a7f62", "#c8553d", "#555"


@dataclass(frozen=True)
class Row:
    """The cells of one line of the table."""

    workload: str
    measure: str
    dotnet: str
    ours: str
    ratio: str
    mono: str
    mono_ratio: str

    def __str__(self) -> str:
        return f"| {' | '.join(astuple(self))} |"


def rounded(value: float) -> str:
    """To three significant digits, or to a whole number."""
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def rewrite(page: Path, measured: Sequence[Row], order: Sequence[str]) -> None:
    """Replaces the rows of the workloads that were measured, and draws the chart from the whole table."""
    text = page.read_text(encoding="utf-8")
    table = re.search(rf"{re.escape(HEADER)}\n((?:\|.*\n)*)", text)
    if table is None:
        raise SystemExit(f"{page} has no table to rewrite")
    old = [Row(*(cell.strip() for cell in line.split("|")[1:-1])) for line in table[1].splitlines()]
    kept = set(order) - {row.workload for row in measured}
    rows = sorted([*measured, *(row for row in old if row.workload in kept)], key=lambda row: order.index(row.workload))
    lines = "".join(f"{row}\n" for row in rows)
    page.write_text(text[: table.start(1)] + lines + text[table.end(1) :], encoding="utf-8")
    page.with_suffix(".svg").write_text(chart(rows), encoding="utf-8")


def position(ratio: float) -> int:
    power = math.log2(min(max(ratio, 2**-LARGEST_POWER), 2**LARGEST_POWER))
    return round(LABEL_WIDTH + PLOT_WIDTH * (power + LARGEST_POWER) / (2 * LARGEST_POWER))


def label(x: int, y: int, text: str, anchor: str) -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(text)}</text>'


def axis(height: int) -> list[str]:
    shapes = []
    for power in range(-LARGEST_POWER, LARGEST_POWER + 1):
        x = position(2**power)
        shapes.append(f'<path d="M{x} {TOP - 4}V{height - 8}" stroke="{"#222" if power == 0 else "#ddd"}"/>')
        shapes.append(label(x, TOP - 10, str(2**power) if power >= 0 else f"1/{2**-power}", "middle"))
    return shapes


def bar(row: Row, y: int) -> list[str]:
    ratio = float(row.ratio)
    left, right = sorted([position(1), position(ratio)])
    shapes = [
        label(LABEL_WIDTH - 12, y + 11, f"{row.workload}: {row.measure}".replace("`", ""), "end"),
        f'<rect x="{left}" y="{y + 2}" width="{right - left}" height="11" fill="{LOSS if ratio > 1 else WIN}"/>',
        label(LABEL_WIDTH + PLOT_WIDTH + MARGIN - 8, y + 11, row.ratio, "end"),
    ]
    if row.mono_ratio:
        shapes.append(f'<circle cx="{position(float(row.mono_ratio))}" cy="{y + 7}" r="3" fill="{MONO}"/>')
    return shapes


def chart(rows: Sequence[Row]) -> str:
    width, height = LABEL_WIDTH + PLOT_WIDTH + MARGIN, TOP + ROW_HEIGHT * len(rows) + 12
    title = "Ratio to dotnet; less is better. Bars and figures are cilbridge, dots are Mono."
    shapes = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="sans-serif" '
        'font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        label(width // 2, 22, title, "middle"),
        *axis(height),
        *(shape for index, row in enumerate(rows) for shape in bar(row, TOP + ROW_HEIGHT * index)),
        "</svg>\n",
    ]
    return "\n".join(shapes)
