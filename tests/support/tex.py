"""LaTeX, as a paper's source would hold it."""

import shutil
import subprocess

import pytest
from pypdf import PdfReader


def compiled(table, folder):
    """The text of its PDF."""
    if not shutil.which("kpsewhich") or subprocess.run(["kpsewhich", "booktabs.sty"], capture_output=True).returncode:
        pytest.skip("NOT COMPILED: TeX with booktabs is not installed")
    body = f"\\begin{{table}}\\centering\n{table}\\end{{table}}"
    packages = "\\usepackage{booktabs}\\usepackage[landscape]{geometry}"
    (folder / "paper.tex").write_text(f"\\documentclass{{article}}{packages}\\begin{{document}}{body}\\end{{document}}")
    done = subprocess.run(["pdflatex", "-interaction=nonstopmode", "paper.tex"], cwd=folder, capture_output=True)
    assert done.returncode == 0, done.stdout.decode(errors="replace")
    return PdfReader(folder / "paper.pdf").pages[0].extract_text()
