"""Reads the fenced blocks of a Markdown page, and compares what they show with what was printed."""

import re
from dataclasses import dataclass

from toolchain import ROOT

PAGES = sorted(str(path.relative_to(ROOT)) for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
FENCE = re.compile(r"^(?P<indent> *)```(?P<language>\w*)\n(?P<text>.*?)^(?P=indent)```", re.MULTILINE | re.DOTALL)
FIGURE = r"0x[0-9a-f]+|\d+(?:\.\d+)*(?: [KMG]iB)?"


@dataclass
class Block:
    language: str
    text: str

    @property
    def file_name(self):
        """The file that a comment on the first line names, if any."""
        found = re.match(r"(?://|#|<!--) ([\w./]+\.\w+)(?: -->)?\n", self.text)
        return found and found[1]


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks_of(page):
    return [Block(found["language"], found["text"]) for found in FENCE.finditer(text_of(page))]


def snippets_of(page, language):
    return [block.text for block in blocks_of(page) if block.language == language]


def links_of(page):
    """The file and the anchor of each link within the project."""
    prose = re.sub(r"`[^`\n]*`", "", FENCE.sub("", text_of(page)))
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose)
    return [((ROOT / page).parent / file if file else ROOT / page, anchor) for file, anchor in links]


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", text_of(page)), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def is_whole_output(shown, output):
    """`...` stands for any text within a line, or, on a line of its own, for any lines."""
    lines = (r"(?:.*\n)*" if line == "..." else _with_gaps(line, re.escape) + r"\n" for line in shown.splitlines())
    return re.fullmatch("".join(lines), output) is not None


def is_excerpt(shown, output):
    """Each line is part of a later line of the output than the last was. Figures and spacing may differ."""
    remaining = iter(output.splitlines())
    patterns = (_with_gaps(line.strip(), _with_any_figures) for line in shown.splitlines() if line not in ("", "..."))
    return all(any(re.search(pattern, line) for line in remaining) for pattern in patterns)


def _with_gaps(line, pattern_of):
    return ".*".join(map(pattern_of, line.split("...")))


def _with_any_figures(text):
    return f"(?:{FIGURE})".join(" +".join(map(re.escape, re.split(" +", part))) for part in re.split(FIGURE, text))
