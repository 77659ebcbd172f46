"""Page numbers, from the marks that Word leaves where its pages broke when it last saved the file."""

from dataclasses import dataclass

from citewell_indexer.parsers.word.runs import Line


@dataclass
class Pages:
    current: int | None  # None if the file has no marks: its forced breaks alone would count too few.
    is_forced: bool = False  # The page began with a forced break, and has no text yet.

    def pass_over(self, line: Line) -> int | None:
        """Move to the end of a paragraph, and give the page that its text starts on."""
        if self.current is None:
            return None
        first, done = None, 0
        for position, is_forced in (*line.breaks, (len(line.pieces), None)):
            if "".join(line.pieces[done:position]).strip():
                first, self.is_forced = first or self.current, False
            if is_forced is not None:
                # Word usually marks the page after a forced break as well, but not always.
                self.current += is_forced or not self.is_forced
                done, self.is_forced = position, is_forced
        return first or self.current
