"""A comparison as one web page that needs no other file."""

from html import escape

from faceorg.evaluation.plots import bars, lines
from faceorg.evaluation.results import HEADINGS, Results, Row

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
