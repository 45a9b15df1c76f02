import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def example(page, language):
    """Give the first block of that language in a page of the manual."""
    return re.search(f"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)[1]
