import pandas as pd

from weaksound.evaluation.latex import to_latex


def test_a_table_has_booktabs_rules_and_its_names_stay_text():
    table = pd.DataFrame(
        {
            "class_name": [r"[a] $x_1$ & \input{b} 5% #~^", "*two\nlines"],
            "n": [2000, None],
            "gap": [-3.26, 12],
            "share": [0.12345, 1],
        }
    )
    assert to_latex(table).splitlines()[1:] == [
        r"\begin{tabular}{lrrr}",
        r"\toprule",
        r"class\_name & n & gap & share \\",
        r"\midrule",
        r"{[}a] \$x\_1\$ \& \textbackslash{}input\{b\} 5\% \#\textasciitilde{}\textasciicircum{}"
        r" & 2000 & $-$3.3 & 0.123 \\",
        r"{*}two lines &  & 12.0 & 1.000 \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]
