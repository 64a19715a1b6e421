import weighin


def test_concrete(shared):
    verdicts = weighin.analyze(shared / "data/tables/concrete.xls", target=9).table["verdict"]
    verdicts.index = verdicts.index.str.split().str[0]
    assert verdicts["Age"] == verdicts["Cement"] == "matters"
    assert "no evidence" not in (verdicts["Blast"], verdicts["Water"])


def test_penguins(shared):
    assert weighin.analyze(shared / "data/tables/penguins.csv", target="species").score > 0.95


def test_building_shapes_are_one_group(shared):
    table = weighin.analyze(shared / "data/tables/enb2012.xlsx", target=["Y1", "Y2"]).table
    assert "no evidence" not in table.loc[["X1", "X2", "X3", "X4", "X5", "X7"], "verdict"].tolist()


def test_wine(shared):
    table = weighin.analyze(shared / "data/tables/wine_red.csv", target="quality").table
    assert "no evidence" not in table.loc[["alcohol", "sulphates", "volatile acidity"], "verdict"].tolist()
