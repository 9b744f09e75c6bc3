"""What a new user gets: a wheel built from the sdist, and the pack that it exports."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import nbclient
import nbformat
import pytest
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[1]


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


@pytest.fixture(scope="module")
def elsewhere(tmp_path_factory):
    """A folder outside the checkout, with the wheel installed in a new environment."""
    folder = tmp_path_factory.mktemp("user")
    run(sys.executable, "-m", "build", "--outdir", folder, cwd=ROOT)  # the sdist, then its wheel
    run(sys.executable, "-m", "venv", "env", cwd=folder)
    [wheel] = folder.glob("*.whl")
    run("env/bin/pip", "install", "--constraint", ROOT / "constraints.txt", wheel, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def pack(elsewhere):
    run("env/bin/replications", "export", "pack", cwd=elsewhere)
    return elsewhere / "pack"


def test_the_wheel_writes_the_same_report_and_the_same_bytes_twice(elsewhere):
    runs = []
    for out in ("first", "second"):
        run("env/bin/replications", "all", "--out", out, cwd=elsewhere)
        runs.append({path.name: path.read_bytes() for path in (elsewhere / out).rglob("*.*")})
    assert runs[0] == runs[1]
    assert runs[0]["REPORT.md"] == (ROOT / "REPORT.md").read_bytes()


@pytest.mark.parametrize(
    ("command", "example"), [("linkage", "crosses"), ("map", "willistoni"), ("mixture", "crabs")]
)
def test_the_wheel_fits_its_examples(elsewhere, command, example):
    [path] = elsewhere.glob(f"env/lib/*/site-packages/replications/examples/{example}.csv")
    run("env/bin/replications", "fit", command, path, "--plot", f"{example}.png", cwd=elsewhere)
    assert (elsewhere / f"{example}.png").read_bytes().startswith(b"\x89PNG")


def test_the_pack_has_every_figure_as_a_slide(pack):
    figures = {path.stem for path in (ROOT / "figures").glob("*.svg")}
    for kind in ("png", "pdf"):
        assert {path.stem for path in pack.glob(f"figures/*.{kind}")} == figures


@pytest.mark.parametrize("name", ["likelihood", "linkage-and-maps", "crabs"])
def test_a_notebook_runs_and_draws(pack, name, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    book = nbformat.read(pack / "notebooks" / f"{name}.ipynb", as_version=4)
    nbformat.validate(book)
    nbclient.execute(book, cwd=str(pack))
    outputs = [output for cell in book.cells for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)


def test_the_tables_compile(pack, tmp_path):
    tables = shutil.copytree(pack / "tables", tmp_path / "tables")
    assert "Output written" in run(
        "pdflatex", "-halt-on-error", "-interaction=nonstopmode", "all.tex", cwd=tables
    )


def test_the_page_in_a_browser(pack):
    address, requests, errors = (pack / "report.html").as_uri(), [], []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 390, "height": 800})
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: errors.append(message.text))
        page.on("pageerror", errors.append)
        page.goto(address)

        assert not set("\\$`") & set(page.inner_text("body"))
        assert page.locator("math").count() > 200
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        assert page.evaluate(
            "[...document.links].every(link => document.getElementById(link.hash.slice(1)))"
        )

        shown = page.locator("#ledger tbody tr:visible")
        everything = shown.count()
        page.select_option("[name=paper]", "fisher1922")
        one_paper = shown.count()
        page.select_option("[name=verdict]", "erratum")
        assert everything > one_paper > shown.count() == 4
        assert all("fisher1922." in row and "erratum" in row for row in shown.all_inner_texts())
        browser.close()
    assert [url for url in requests if not url.startswith("data:")] == [address]
    assert errors == []
