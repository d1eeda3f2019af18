"""Setting a document's text on A4."""

import threading
from functools import cache
from html import escape
from io import BytesIO
from pathlib import Path
from typing import Any

from reportlab.lib.colors import HexColor
from reportlab.lib.enums import TA_RIGHT
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.platypus import Paragraph, SimpleDocTemplate, Spacer, Table

from accounting.invoices.wording import Text
from core.writing_systems import EAST_ASIAN, UNPRINTABLE

REGULAR, BOLD = "DejaVuSans", "DejaVuSans-Bold"
# PDF viewers bring these themselves. Each has the characters of its encoding.
EAST_ASIAN_FONTS = {"HeiseiKakuGo-W5": "shift_jis", "HYGothic-Medium": "euc_kr", "STSong-Light": "gbk"}
INK, MUTED, LINE, ALERT = (HexColor(each) for each in ("#1c1f1e", "#5b625f", "#d5d9d7", "#9c2b1f"))
MARGIN, PADDING = 52, 6
WIDTH = A4[0] - 2 * (MARGIN + PADDING)

# A font's file is read through one shared position.
_one_at_a_time = threading.Lock()


def render(text: Text) -> bytes:
    with _one_at_a_time:
        _load_fonts()
        SimpleDocTemplate(
            file := BytesIO(),
            pagesize=A4,
            title=f"{text.title} {text.number}",
            author=text.parties[0][1][0],
            creator="DomainSeal",
            subject="",
            lang=text.language,
            initialFontName=REGULAR,
            **dict.fromkeys(["leftMargin", "rightMargin", "topMargin", "bottomMargin"], MARGIN),
        ).build(_parts(text))
    return file.getvalue()


@cache
def _load_fonts() -> None:
    for name in (REGULAR, BOLD):
        registerFont(TTFont(name, str(Path(__file__).with_name("fonts") / f"{name}.ttf")))
    for name in EAST_ASIAN_FONTS:
        registerFont(UnicodeCIDFont(name))


def _parts(text: Text) -> list[Any]:
    description, *figures = text.item
    *sums, total = text.sums
    headings = [_small(text.columns[0]), *(_small(each, alignment=TA_RIGHT) for each in text.columns[1:])]
    under = ("LINEBELOW", (0, 0), (-1, -1), 0.6, LINE)
    return [
        _words(text.warning, textColor=ALERT, fontName=BOLD, spaceAfter=12),
        _words(text.title, fontName=BOLD, fontSize=22, leading=30),
        _words(text.number, fontSize=12, textColor=MUTED, spaceAfter=26),
        _table([[[_small(label), _words(value)] for label, value in text.facts]], [0.32, 0.38, 0.3]),
        Spacer(0, 16),
        _table([[_party(heading, lines) for heading, lines in text.parties]], [0.5, 0.5], splitInRow=True),
        Spacer(0, 26),
        _table([headings, [_words(description), *map(_figure, figures)]], [0.6, 0.15, 0.25], under),
        Spacer(0, 6),
        *(_table([["", _words(label), _figure(amount)]], [0.45, 0.22, 0.33]) for label, amount in sums),
        _table(
            [["", _words(total[0], fontName=BOLD), _figure(total[1], fontName=BOLD, fontSize=12)]],
            [0.45, 0.22, 0.33],
            *([("LINEABOVE", (1, 0), (-1, 0), 1, INK)] if sums else []),
        ),
        Spacer(0, 26),
        *(_words(note, spaceAfter=6) for note in text.notes),
    ]


def _party(heading: str, lines: list[str]) -> list[Any]:
    name, *rest = lines
    return [
        _small(heading),
        _words(name, fontName=BOLD, rightIndent=14),
        _words("\n".join(rest), rightIndent=14),
    ]


def _table(rows: list[list[Any]], shares: list[float], *rules: object, **options: object) -> Any:
    every_cell = (0, 0), (-1, -1)
    style = [
        ("VALIGN", *every_cell, "TOP"),
        ("FONT", *every_cell, REGULAR),
        *((side, *every_cell, 0) for side in ("LEFTPADDING", "RIGHTPADDING")),
        *((side, *every_cell, 5) for side in ("TOPPADDING", "BOTTOMPADDING")),
        *rules,
    ]
    return Table(rows, [WIDTH * share for share in shares], style=style, **options)


def _small(text: str, **style: object) -> Any:
    return _words(text, fontSize=8, textColor=MUTED, **style)


def _figure(text: str, **style: object) -> Any:
    return _words(text, alignment=TA_RIGHT, **style)


def _words(text: str, **style: object) -> Any:
    """A paragraph takes markup, so the text is escaped."""
    markup = escape(UNPRINTABLE.sub("\ufffd", text.expandtabs(1)), quote=False).replace("\n", "<br/>")
    markup = EAST_ASIAN.sub(lambda run: f'<font name="{_font_for(run[0])}">{run[0]}</font>', markup)
    plain = {"fontName": REGULAR, "fontSize": 9.5, "leading": 14, "textColor": INK}
    return Paragraph(markup, ParagraphStyle("", **plain | style))


def _font_for(run: str) -> str:
    def kept(font: str) -> int:
        return len(run.encode(EAST_ASIAN_FONTS[font], "ignore").decode(EAST_ASIAN_FONTS[font]))

    return max(EAST_ASIAN_FONTS, key=kept)
