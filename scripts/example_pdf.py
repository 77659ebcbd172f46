"""Writes examples/leave.pdf. With the same version of fpdf2, every run gives the same bytes."""

from datetime import UTC, datetime
from pathlib import Path

from fpdf import FPDF

_TARGET = Path(__file__).resolve().parent.parent / "examples" / "leave.pdf"
_CARRY_OVER = (
    ("Working pattern", "Days a week", "Days of leave", "Carry-over limit"),
    ("Full-time", "5", "25", "5"),
    ("Four-day week", "4", "20", "4"),
    ("Three-day week", "3", "15", "3"),
)


class _Handbook(FPDF):
    def footer(self) -> None:
        self.set_y(-18)
        self.set_font("Helvetica", size=8)
        self.cell(0, 5, f"Staff handbook - Page {self.page_no()}", align="C")

    def heading(self, text: str, size: int = 14) -> None:
        self.set_font("Helvetica", "B", size)
        self.ln(3)
        self.multi_cell(0, size * 0.6, text, new_x="LMARGIN", new_y="NEXT")
        self.ln(1)

    def paragraph(self, text: str) -> None:
        self.set_font("Helvetica", size=11)
        self.multi_cell(0, 5.5, text, align="L", new_x="LMARGIN", new_y="NEXT")
        self.ln(4)


def _introduction(pdf: _Handbook) -> None:
    pdf.heading("Leave policy", size=22)
    pdf.paragraph(
        "This policy explains the kinds of time off that you can take and how to ask for them. It applies "
        "to all employees from their first day. Where local law gives you more, the law applies."
    )
    pdf.heading("Requesting time off")
    pdf.paragraph(
        "Request time off in the HR portal at least two weeks before it starts. For an absence of more "
        "than ten working days, give six weeks' notice. Your manager will reply within three working days, "
        "and must give a reason for any refusal."
    )
    pdf.heading("Public holidays")
    pdf.paragraph(
        "Offices close on the public holidays of the country that they are in. If you are asked to work on "
        "a public holiday, you can take another day off within the next three months."
    )


def _annual_leave(pdf: _Handbook) -> None:
    pdf.heading("Annual leave")
    pdf.paragraph(
        "Full-time employees get 25 days of paid annual leave each year. Part-time employees get a share "
        "in proportion to the days that they work. The leave year runs from 1 January to 31 December."
    )
    pdf.heading("Carrying days over")
    pdf.paragraph(
        "You can carry up to five unused days into the next year, or fewer if you work part-time. Days "
        "that are carried over expire on 31 March."
    )
    with pdf.table(_CARRY_OVER, line_height=7, text_align="LEFT"):
        pass
    pdf.ln(4)
    pdf.heading("Leaving the company")
    pdf.paragraph("Days that you have earned but not taken are paid with your final salary.")


def _other_leave(pdf: _Handbook) -> None:
    pdf.heading("Parental leave")
    pdf.paragraph(
        "Every new parent can take 16 weeks of parental leave on full pay, after a birth or an adoption. "
        "You can split it into as many as three periods during the child's first year with you. Tell the "
        "People team at least eight weeks before the first period begins."
    )
    pdf.heading("Sick leave")
    pdf.paragraph(
        "If you are too ill to work, tell your manager by 10:00 on the first day. Sick leave is paid in "
        "full for up to 30 working days a year. You need a doctor's note for an absence of more than three "
        "consecutive days."
    )
    pdf.heading("Bereavement leave")
    pdf.paragraph("You can take up to five paid days after the death of a close relative or partner.")


def build() -> bytes:
    pdf = _Handbook(format="A4")
    pdf.set_title("Leave policy")
    pdf.set_lang("en")
    pdf.set_creation_date(datetime(2025, 1, 1, tzinfo=UTC))
    pdf.set_compression(False)  # Builds of zlib differ in their output.
    pdf.set_margins(25, 25)
    for write_page in (_introduction, _annual_leave, _other_leave):
        pdf.add_page()
        write_page(pdf)
    return bytes(pdf.output())


if __name__ == "__main__":
    _TARGET.write_bytes(build())
