"""The one file writer."""

import os
from pathlib import Path


def write(path: Path, content: str | bytes) -> None:
    """Replace `path` atomically, so that an interrupted run leaves a whole file, old or new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
