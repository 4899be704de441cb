"""One self-contained HTML page: the table, and each object's curves and worst mistakes."""

import base64
import os
from collections.abc import Sequence
from html import escape
from pathlib import Path

from ..errors import InputError, blaming
from ..media.outputs import Output, check_replaceable, draft_of
from .charts import both_by_threshold, precision_by_recall
from .evaluation import Evaluation
from .matching import OVERLAPS, Guess, overlaps
from .scores import Scores
from .table import HEADINGS, rows_of
from .thumbnails import Mistake, make_thumbnails

SIGNATURE = "<!DOCTYPE html><!-- written by spor evaluate -->"
WORST = 6  # misses shown for each object, and as many false alarms
POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"  # the page runs and fetches nothing
STYLE = """
:root { color-scheme: light dark; --precision: #2b7bd6; --recall: #d9730d; --faint: #8884 }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 72rem; margin: 2rem auto; padding: 0 1rem }
h1, h2, p, li, figcaption { overflow-wrap: anywhere }
h2 { margin-top: 2.5rem; padding-top: 1rem; border-top: 1px solid var(--faint) }
a { color: inherit }
.wide { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .3rem .7rem; text-align: right; border-bottom: 1px solid var(--faint) }
th:first-child, td:first-child { text-align: left }
tr > :nth-child(5), tr > :nth-child(8) { border-left: 1px solid var(--faint) }
tbody tr:last-child { font-weight: bold }
svg { width: 28rem; max-width: 100%; fill: none; stroke-width: 2 }
text { fill: currentColor; font-size: 11px; text-anchor: middle }
.grid { stroke: var(--faint); stroke-width: 1 }
.precision { stroke: var(--precision); color: var(--precision) }
.recall { stroke: var(--recall); color: var(--recall) }
.current, .suggested { stroke: currentColor; stroke-width: 1.2 }
circle.current { fill: currentColor }
polyline.suggested { stroke-dasharray: 4 4 }
.label { color: #22a845 } .detection { color: #d63cd6 }
.gallery { display: grid; grid-template-columns: repeat(auto-fill, minmax(10rem, 1fr)); gap: .8rem }
figure { margin: 0; font-size: 13px }
img { width: 100%; aspect-ratio: 1; object-fit: contain; background: var(--faint) }
"""
KEY = f"""<p>A detection is right if it overlaps a label by {OVERLAPS[0]} or more. AP50 is the area under the
curve of precision by recall, and AP its mean over overlaps up to {OVERLAPS[-1]}.</p>
<p>Curves show <b class="precision">precision</b> and <b class="recall">recall</b>. The threshold in use is
the solid dot and line, and the suggested one the ring and dashed line. Pictures show mistakes at the
threshold in use, with the <b class="label">label in green</b> and
the <b class="detection">detection in pink</b>.</p>"""


def check_report_file(file: Path) -> None:
    """Refuse a place that cannot take a report, or that holds anything but an earlier one."""
    with blaming(file):
        if not (file.parent.is_dir() and os.access(file.parent, os.W_OK)):
            raise InputError("its folder does not exist, or cannot be written")
    check_replaceable(file, REPORT)


def write_report(file: Path, evaluation: Evaluation, source: Path, settings: str) -> None:
    worst = [(each.misses(), each.false_alarms()) for each in evaluation.objects]
    thumbnails = make_thumbnails(mistake for pair in worst for kind in pair for mistake in kind[:WORST])
    sections = (
        _section(number, scores, *pair, thumbnails)
        for number, (scores, pair) in enumerate(zip(evaluation.objects, worst))
    )
    page = f"""{SIGNATURE}
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<title>Evaluation of {escape(str(source))}</title><style>{STYLE}</style></head>
<body><h1>Evaluation</h1>
<p>{escape(str(source))}: {evaluation.pictures} picture{"s" * (evaluation.pictures != 1)}.
{escape(settings)}</p>
{_table(evaluation.objects)}
<ul>{"".join(f"<li>{escape(note)}</li>" for note in evaluation.notes)}</ul>
{KEY}
{"".join(sections)}</body></html>
"""
    with draft_of(file, REPORT) as draft, blaming(file):
        draft.write_bytes(page.encode(errors="replace"))


def _is_report(file: Path) -> bool:
    with file.open("rb") as stream:
        return stream.read(len(SIGNATURE)) == SIGNATURE.encode()


REPORT = Output("a report of `spor evaluate`", _is_report)


def _table(objects: list[Scores]) -> str:
    lines = []
    for number, row in enumerate(rows_of(objects)):
        name, *figures = map(escape, row.cells())
        name = f'<a href="#object-{number}">{name}</a>' if number < len(objects) else name
        lines.append(_cells("td", [name, *figures]))
    return f'<div class="wide"><table><thead>{_cells("th", HEADINGS)}<tbody>{"".join(lines)}</table></div>'


def _cells(tag: str, cells: Sequence[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{cell}</{tag}>" for cell in cells) + "</tr>"


def _section(
    number: int,
    scores: Scores,
    misses: Sequence[Mistake],
    false_alarms: Sequence[Mistake],
    thumbnails: dict[Mistake, bytes],
) -> str:
    parts = [f'<h2 id="object-{number}">{escape(scores.name)}</h2>']
    if scores.targets:
        parts += [precision_by_recall(scores), both_by_threshold(scores)]
    for title, mistakes in ("Misses", misses), ("False alarms", false_alarms):
        count = f"the worst {WORST} of {len(mistakes)}" if len(mistakes) > WORST else len(mistakes) or "none"
        figures = "".join(_figure(mistake, thumbnails[mistake]) for mistake in mistakes[:WORST])
        parts.append(f'<h3>{title}: {count}</h3><div class="gallery">{figures}</div>')
    return "\n".join(parts)


def _figure(mistake: Mistake, jpeg: bytes) -> str:
    verdict = _verdict(mistake)
    return (
        f'<figure title="{escape(str(mistake.file))}">'
        f'<img alt="{verdict}" src="data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}">'
        f"<figcaption><b>{escape(mistake.file.name)}</b><br>{verdict}</figcaption></figure>"
    )


def _verdict(mistake: Mistake) -> str:
    overlap = overlaps([mistake.box], [mistake.nearest])[0, 0] if mistake.nearest else 0
    if isinstance(mistake, Guess):
        where = f"overlaps a label by {overlap:.2f}" if overlap else "no label here"
        return f"score {mistake.score:.2f}, {'a second box on a label' if overlap >= OVERLAPS[0] else where}"
    if mistake.score >= 0:
        return f"found, but its score is {mistake.score:.2f}"
    if overlap >= OVERLAPS[0]:
        return "one box covers it and a neighbour"
    return f"the nearest box overlaps it by {overlap:.2f}" if overlap else "nothing was found here"
