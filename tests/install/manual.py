import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def example(page, language, heading):
    """Give the first block of that language under a heading of a page of the manual."""
    section = (ROOT / "docs" / page).read_text().partition(f"# {heading}\n")[2]
    return re.search(f"```{language}\n(.*?)```", section, re.DOTALL)[1]
