import shutil
import subprocess

import pytest

from recproof.reporting import fonts
from recproof.reporting.latex import render_latex
from recproof.reporting.plotting import apply_print_style, create_panels, plot_bars, save_figure
from recproof.reporting.table import Column, Table


def save_korean_figure(stem):
    with apply_print_style():
        figure, (axes,) = create_panels(1)
        plot_bars(axes, ["연인", "가족"], [1, 2])
        save_figure(figure, stem, is_synthetic=False)
    return stem.with_suffix(".svg").read_text()


def require_korean_font():
    if not fonts.select_fonts({"연"}):
        pytest.skip("no installed font has Hangul")


def test_figure_uses_an_installed_font(tmp_path):
    require_korean_font()
    assert "LastResort" not in save_korean_figure(tmp_path / "figure")


def test_missing_font_is_reported_once(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(fonts, "_list_system_fonts", dict)
    monkeypatch.setattr(fonts, "_reported_packages", set())
    for name in ("first", "second"):
        assert "LastResort" in save_korean_figure(tmp_path / name)
    assert caplog.text.count("fonts-noto-cjk") == 1


@pytest.mark.slow
@pytest.mark.parametrize(("engine", "text"), [("pdflatex", "Größe «ą»"), ("xelatex", "동행 中文")])
def test_latex_compiles_with_its_stated_preamble(tmp_path, engine, text):
    if not (shutil.which(engine) and shutil.which("pdftotext")):
        pytest.skip(f"needs {engine} and pdftotext")
    if engine == "xelatex":
        require_korean_font()
    source = render_latex(Table(text, "", [text], [Column("", text, [1.0])]))
    label, _, preamble = source.splitlines()[0].partition(": ")
    assert label == f"% Preamble for {engine}"
    (tmp_path / "table.tex").write_text(
        f"\\documentclass{{article}}{preamble}\n\\begin{{document}}\n{source}\\end{{document}}"
    )
    subprocess.run([engine, "-halt-on-error", "table.tex"], cwd=tmp_path, check=True)
    if engine == "xelatex":
        output = subprocess.check_output(["pdftotext", tmp_path / "table.pdf", "-"], text=True)
        assert output.count("동행") == output.count("中文") == 3
