"""Long names stay distinct."""

import random

from reportgen.render.names import shorten_apart


def test_names_that_fit_are_left_alone():
    assert shorten_apart(["âge", "l'an : 2", "a\nb"], 8) == ["âge", "l'an : 2", "a b"]


def test_what_names_share_is_cut_first():
    pressures = [f"pression_arterielle_{kind}_admission" for kind in ("systolique", "diastolique")]
    assert shorten_apart(pressures, 32) == ["pression_…systolique_admission", "pression_…diastolique_admission"]
    risks = [f"Risque prédit à 30 jours ({model} logistique)" for model in ("régression", "lasso")]
    assert shorten_apart(risks, 20) == ["Risque …régression …", "Risque …lasso …"]


def test_any_distinct_names_stay_distinct_and_fit():
    draw = random.Random(0)
    for _ in range(500):
        pieces = ["a", "ab", "pression", "_", " ", "x" * 30, "1", "…", "(", "é"]
        names = sorted({"".join(draw.choices(pieces, k=draw.randint(1, 12))) for _ in range(draw.randint(1, 12))})
        most = draw.randint(8, 40)
        short = shorten_apart(names, most)
        assert len(set(short)) == len(names), names
        assert max(map(len, short)) <= most
