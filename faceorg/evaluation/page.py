"""Render a comparison as one web page, with plots in inline SVG, that needs no other file."""

from collections.abc import Callable, Sequence
from html import escape

import numpy as np

from faceorg.evaluation.results import HEADINGS, Curve, Point, Results, Row

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1d2329; background: #fff; max-width: 1000px; margin: 2em auto;
  padding: 0 1em }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { padding: 2px 6px; font-size: 14px; white-space: nowrap; text-align: right; border-bottom: 1px solid #e3e6ea }
tbody th { text-align: left; font-weight: normal }
th[scope=rowgroup] { font-weight: bold; background: #f2f4f6 }
figure { display: inline-block; width: 480px; max-width: 100%; margin: 1em 15px 0 0 }
figcaption { font-weight: bold; margin-bottom: .4em }
svg text { font-size: 13px; fill: #1d2329 }
.baseline { fill: #9aa3ad } .paper { fill: #0b66b2 } .ablation { fill: #8fc1e8 } .default { fill: #d96b00 }
.grid { stroke: #e3e6ea } .curve { fill: none; stroke-width: 2 }
.c0 { stroke: #59636e } .c1 { stroke: #0b66b2 } .c2 { stroke: #00875f } .c3 { stroke: #b5458c }
"""
_COST, _F = "Operation cost per face (lower is better)", "BCubed F (higher is better)"
_WIDTH, _BAR = 480, 22
_LEFT, _RIGHT, _TOP, _BOTTOM = 52, 464, 12, 250
_DASHES = ("none", "none", "7 4", "2 4")


def page(results: Results) -> str:
    sections = "".join(
        f'<tbody><tr><th scope="rowgroup" colspan="{len(HEADINGS) + 2}">{escape(title)}</th></tr>'
        f"{''.join(map(_row, rows))}</tbody>"
        for title, rows in results.sections()
    )
    headings = "".join(f'<th scope="col">{heading}</th>' for heading in (*HEADINGS, "Tuned"))
    return f"""<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"/><meta name="viewport" content="width=device-width"/>
<title>Face grouping methods compared</title><style>{_STYLE}</style></head><body>
<h1>Face grouping methods compared</h1>
<p>{escape(results.summary())}</p>
<table><thead><tr><td></td>{headings}</tr></thead>{sections}</table>
{bars(_COST, results.rows, lambda row: row.mean.cost)}{bars(_F, results.rows, lambda row: row.mean.f)}
<h2>Learning curves</h2>
<p>Scores on the same albums as training goes on: imitation, then Q-learning with each of three rewards.</p>
{lines(_COST, results.curves, lambda point: point.cost)}{lines(_F, results.curves, lambda point: point.f)}
<h2>Albums</h2>
<p>{escape(", ".join(results.albums))}</p>
</body></html>
"""


def _row(row: Row) -> str:
    cells = "".join(f"<td>{escape(cell)}</td>" for cell in (*row.cells(), row.tuned()))
    return f'<tr><th scope="row">{escape(row.name)}</th>{cells}</tr>'


def bars(title: str, rows: Sequence[Row], value: Callable[[Row], float]) -> str:
    scale, parts = (_WIDTH - 220) / (max(map(value, rows)) or 1), []
    for number, row in enumerate(rows):
        y, length = number * _BAR, scale * value(row)
        parts += [
            _text(158, y + 15, row.name, "end"),
            f'<rect class="{row.section}" x="166" y="{y + 3}" width="{length:.1f}" height="{_BAR - 6}"/>',
            _text(172 + length, y + 15, f"{value(row):.3f}", "start"),
        ]
    return _figure(title, len(rows) * _BAR, parts)


def lines(title: str, curves: Sequence[Curve], value: Callable[[Point], float]) -> str:
    points = [point for curve in curves for point in curve.points]
    across = _ticks(0, max(point.albums for point in points), least_step=1)
    up = _ticks(min(map(value, points)), max(map(value, points)), least_step=0.001)

    def place(albums: float, height: float) -> tuple[float, float]:
        x = _LEFT + (_RIGHT - _LEFT) * albums / across[-1]
        return round(x, 1), round(_BOTTOM - (_BOTTOM - _TOP) * (height - up[0]) / (up[-1] - up[0]), 1)

    parts = [_text((_LEFT + _RIGHT) / 2, _BOTTOM + 38, "training albums played", "middle")]
    parts += [_text(place(tick, 0)[0], _BOTTOM + 18, f"{tick:g}", "middle") for tick in across]
    for tick in up:
        y = place(0, tick)[1]
        parts += [f'<path class="grid" d="M{_LEFT} {y}H{_RIGHT}"/>', _text(_LEFT - 8, y + 4, f"{tick:g}", "end")]
    for number, (curve, dash) in enumerate(zip(curves, _DASHES, strict=True)):
        path = "L".join("{} {}".format(*place(point.albums, value(point))) for point in curve.points)
        x, y = _LEFT + 98 * number, _BOTTOM + 62
        parts.append(f'<path class="curve c{number}" stroke-dasharray="{dash}" d="M{path}M{x} {y - 4}h20"/>')
        parts.append(_text(x + 25, y, curve.name, "start"))
    return _figure(title, _BOTTOM + 72, parts)


def _ticks(low: float, high: float, least_step: float) -> list[float]:
    """Return two or more round numbers that span the range."""
    rough = max((high - low) / 5, least_step)
    power = 10 ** np.floor(np.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    first = int(np.floor(low / step))
    return [round(float(step * count), 9) for count in range(first, max(int(np.ceil(high / step)), first + 1) + 1)]


def _text(x: float, y: float, words: str, anchor: str) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(words)}</text>'


def _figure(title: str, height: int, parts: Sequence[str]) -> str:
    svg = f'<svg viewBox="0 0 {_WIDTH} {height}" role="img" aria-label="{escape(title)}">{"".join(parts)}</svg>'
    return f"<figure><figcaption>{escape(title)}</figcaption>{svg}</figure>"
