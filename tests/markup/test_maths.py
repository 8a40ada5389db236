import pytest
from bs4 import BeautifulSoup

from markup.maths import typeset


@pytest.mark.parametrize(
    ("latex", "shown", "rows"),
    [
        (r"\begin{split} a &= b \\[2pt] &= c \end{split}", "a=b=c", 2),
        (r"\sum_{\substack{i \\ j}} x", "∑ijx", 2),
        (r"\begin{smallmatrix} 1 \\ 2 \end{smallmatrix}", "12", 2),
        (r"x \mbox{if} y", "xify", 0),
    ],
)
def test_what_mathjax_users_write_is_drawn(latex, shown, rows):
    formula = BeautifulSoup(typeset(latex, display=True), "html.parser")

    assert (formula.text, len(formula.select("mtr"))) == (shown, rows)
