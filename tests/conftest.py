import shutil
from pathlib import Path

import pytest

from replications.ledger import published


@pytest.fixture
def original_datadir():
    """Where pytest-regressions keeps, and regenerates, its baselines."""
    return Path(__file__).parents[1] / "expected" / "computed"


@pytest.fixture
def misprint(tmp_path, monkeypatch):
    """Work on a copy of the published files, and replace a piece of one."""
    folder = shutil.copytree(published.FOLDER, tmp_path / "published")
    monkeypatch.setattr(published, "FOLDER", folder)

    def change(paper, old, new):
        path = folder / f"{paper}.toml"
        text = path.read_text(encoding="utf-8")
        assert old in text
        path.write_text(text.replace(old, new, 1), encoding="utf-8")

    return change
