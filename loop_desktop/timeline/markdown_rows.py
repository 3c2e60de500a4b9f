"""One Markdown text as rows, built again only from where it has changed."""

from typing import TypeGuard

from msgspec.structs import replace

from loop_desktop.host.language import tr
from loop_desktop.markup import blocks
from loop_desktop.markup.direction import in_one_list, runs_right_to_left
from loop_desktop.markup.document import LONGEST_FIGURE, Document
from loop_desktop.markup.formulas import display_formula
from loop_desktop.markup.inline import inline, links_in
from loop_desktop.markup.targets import local_path
from loop_desktop.timeline import rows
from loop_desktop.timeline.differences import shared_start
from loop_desktop.timeline.rows import Key, Picture, Row

_ROWS_SHARING_DIRECTION = 50

_BLOCK_ROWS: dict[type[blocks.Block], type[rows.BlockRow]] = {
    blocks.Prose: rows.ProseRow,
    blocks.Code: rows.CodeRow,
    blocks.Table: rows.TableRow,
    blocks.Rule: rows.RuleRow,
}


class MarkdownRows:
    def __init__(self, message: str, section: str, *, aside: bool) -> None:
        self.document = Document()
        self.aside = aside
        self._name = message, section
        self._blocks: list[blocks.Block] = []
        self._rows: list[Row] = []
        self._pictures: list[tuple[int, Picture]] = []
        self._streaming = False

    def build(self, text: str, *, finished: bool, streaming: bool) -> list[Row]:
        """`streaming` tells whether the message goes on, which it may do after this text is `finished`."""
        document = self.document
        document.set_text(text, finished=finished)
        document.advance()
        while document.unread and _ends_inside_a_figure(document.blocks):
            document.advance()
        if document.blocks is not self._blocks or streaming != self._streaming:
            kept = shared_start(self._blocks, document.blocks)
            if kept and _is_math_fence(self._blocks[kept - 1]):
                # It is drawn once something follows it.
                kept -= 1
            if streaming != self._streaming:
                diagrams = (n for n, block in enumerate(self._blocks[:kept]) if self._is_diagram(block))
                kept = next(diagrams, kept)
            self._blocks = document.blocks
            self._streaming = streaming
            self._rebuild(kept)
        built = self._rows.copy()
        last = built[-1] if built else None
        if not finished and isinstance(last, rows.FileRow) and not text.endswith("\n"):
            # More of a sentence may follow the link.
            built[-1] = rows.ProseRow(last.key, last.block, last.aside, last.group)
        if document.unread:
            built.append(rows.Pending(Key(*self._name, "rest"), document.unread))
        return built

    def pictures(self) -> list[Picture]:
        return list({picture.target: picture for _, picture in self._pictures}.values())

    def _is_diagram(self, block: blocks.Block) -> bool:
        return isinstance(block, blocks.Code) and block.language.lower() == "mermaid" and not self.aside

    def _rebuild(self, start: int) -> None:
        all_blocks = self._blocks
        # A figure is one row, however many pieces its fence has.
        while 0 < start < len(all_blocks) and _is_figure_fence(all_blocks[start]) and not all_blocks[start].first:
            start -= 1
        while self._rows and int(self._rows[-1].key.item) >= start:
            self._rows.pop()
        while self._pictures and self._pictures[-1][0] >= start:
            self._pictures.pop()
        index = start
        while index < len(all_blocks):
            index += self._add_diagram(index) if self._is_diagram(all_blocks[index]) else self._add(index)

    def _add(self, index: int) -> int:
        block = self._blocks[index]
        key = Key(*self._name, index)
        before = self._rows[-1] if self._rows else None
        group = before.group if not block.first and isinstance(before, rows.BlockRow) else index
        row = _BLOCK_ROWS[type(block)](key, block, self.aside, group)
        if isinstance(block, blocks.Prose) and block.first and block.last and not block.level:
            if formula := display_formula(block.source):
                row = rows.FormulaRow(key, block, self.aside, group, formula.tex)
            elif not self.aside and (target := _lone_file(block)):
                row = rows.FileRow(key, block, self.aside, group, target)
        elif _is_math_fence(block) and block.first:
            pieces = self._pieces_from(index)
            tex = "".join(piece.text for piece in pieces)
            is_closed = not self._streaming or index + len(pieces) < len(self._blocks)
            if is_closed and tex.strip() and len(tex) <= LONGEST_FIGURE:
                written = blocks.Prose(source=f"$$\n{tex}\n$$", place=block.place)
                self._rows.append(rows.FormulaRow(key, written, self.aside, group, tex.strip()))
                return len(pieces)
        if type(row) is rows.ProseRow:
            row = replace(row, right_to_left=self._direction(row.block))
        self._rows.append(row)
        if not self.aside:
            images = (link for link in links_in(block, "![") if link.is_image and link.target)
            self._pictures += [(index, Picture(link.name, link.target)) for link in images]
        return 1

    def _direction(self, block: blocks.Prose) -> bool | None:
        """A paragraph's pieces share one direction, and so do a list's items, also those before its first letter."""
        undecided = []
        later: blocks.Block = block
        for index in reversed(range(len(self._rows))[-_ROWS_SHARING_DIRECTION:]):
            row = self._rows[index]
            if not isinstance(row, rows.BlockRow) or (later.first and not in_one_list(row.block.place, later.place)):
                break
            if isinstance(row, rows.ProseRow):
                if row.right_to_left is not None:
                    return row.right_to_left
                undecided.append(index)
            later = row.block
        direction = runs_right_to_left(block.source)
        if direction:
            for index in undecided:
                self._rows[index] = replace(self._rows[index], right_to_left=True)
        return direction

    def _pieces_from(self, index: int) -> list[blocks.Code]:
        """Return all of the fence that begins at an index."""
        end = next(n for n in range(index, len(self._blocks)) if self._blocks[n].last) + 1
        return [block for block in self._blocks[index:end] if isinstance(block, blocks.Code)]

    def _add_diagram(self, index: int) -> int:
        pieces = self._pieces_from(index)
        end = index + len(pieces)
        if sum(len(piece.text) for piece in pieces) <= LONGEST_FIGURE:
            whole = replace(pieces[0], text="".join(piece.text for piece in pieces), last=True)
            self._rows.append(rows.DiagramRow(Key(*self._name, index), whole, False, index, self._streaming))
            return len(pieces)
        for number in range(index, end):
            self._add(number)
        if not self._streaming:
            cause = tr("It is longer than {limit} characters.", limit=f"{LONGEST_FIGURE:,}")
            key = Key(self._name[0], f"{self._name[1]}-notice", end - 1)
            self._rows.append(rows.NoteRow(key, "circle-alert", f"{tr('The diagram could not be drawn.')} {cause}"))
        return len(pieces)


def _is_math_fence(block: blocks.Block) -> TypeGuard[blocks.Code]:
    return isinstance(block, blocks.Code) and block.language.lower() == "math"


def _is_figure_fence(block: blocks.Block) -> TypeGuard[blocks.Code]:
    return isinstance(block, blocks.Code) and block.language.lower() in ("math", "mermaid")


def _ends_inside_a_figure(parsed: list[blocks.Block]) -> bool:
    """Tell whether the last block may be only the start of something that is drawn whole."""
    size = 0
    for block in reversed(parsed):
        if not _is_figure_fence(block):
            return isinstance(block, blocks.Prose) and block.first and block.source.startswith(("$$", "\\[", "\\begin"))
        size += len(block.text)
        if block.first or size > LONGEST_FIGURE:
            break
    return 0 < size <= LONGEST_FIGURE


def _lone_file(block: blocks.Prose) -> str:
    """Return the destination of a link to a local file, if that is all there is to the paragraph."""
    if not block.source.lstrip("*_").startswith("[") or not block.source.rstrip("*_ \t").endswith((")", "]")):
        return ""
    content = inline(block.source, block.references)
    html = content.html
    for tag in ("b", "i"):
        html = html.removeprefix(f"<{tag}>").removesuffix(f"</{tag}>")
    alone = len(content.links) == 1 and html.startswith("<a ") and html.endswith("</a>")
    if alone and local_path(content.links[0].target):
        return content.links[0].target
    return ""
