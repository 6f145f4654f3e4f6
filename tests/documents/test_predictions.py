from tatagen.tables import Prediction
from tatagen.workflows import check


def test_several_processes_give_what_one_does(tmp_path):
    (tmp_path / "wells.csv").write_text("District,2010,2020\nKito,28%,41%\nPana,44%,31%\n")
    orders = (f"{number},2024-01-{number:02},{shop},{number * 3}" for number, shop in enumerate("ABAAB", 1))
    (tmp_path / "orders.csv").write_text("\n".join(["order_id,date,shop,amount", *orders]))
    texts = [("wells", "Kito had {}% in 2020."), ("orders", "There were {} orders."), ("wells", "Pana fell.")]
    predictions = [Prediction(id=name, text=text.format(n % 50)) for n in range(134) for name, text in texts]
    tables = sorted(tmp_path.glob("*.csv"))
    alone, shared = ([one.to_json() for one in check(predictions, tables, workers=n)] for n in (1, 2))
    assert shared == alone
    assert {line["verdict"] for line in alone} >= {"supported", "contradicted"}
