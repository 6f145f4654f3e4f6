"""Two or three invented systems' outputs, and raters who answer by rule."""

import csv
import json

from tatagen import workflows

TEXTS = {
    "truthful": "Kito has {} wells.",
    "lying": "Kito has 1{} wells.",
    "vague": "Kito has wells, maybe {}.",
}


def write_pages(folder, tables=6, texts=None, language="en", **options):
    """Writes the pages into folder/out. A system's text is a template, or a function of a number."""
    rows = (
        {
            "id": f"table-{n}",
            "language": language,
            "title": f"Wells {n}",
            "table": [["Town", "Wells"], ["Kito", 20 + n], ["Lumo", 7]]
            if language == "en"
            else [["المدينة", "الآبار"], ["كيتو", 20 + n], ["لومو", 7]],
            "references": [f"There are {20 + n} wells in Kito."],
        }
        for n in range(tables)
    )
    (folder / "tables.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    for name, text in (texts := texts or TEXTS).items():
        lines = (text(n) if callable(text) else text.format(20 + n) for n in range(tables))
        (folder / f"{name}.txt").write_text("".join(f"{line}\n" for line in lines))
    sources = [folder / f"{name}.txt" for name in texts]
    return workflows.rating_pages(sources, tables=[folder / "tables.jsonl"], out=folder / "out", **options)


def by_truth(rater, texts):
    """Sees only the texts, as a rater does."""
    is_true = ["has 2" in text or "has 3" in text for text in texts]
    if len(texts) == 2:
        return {"preference": 0 if is_true[0] == is_true[1] else is_true.index(True) + 1}
    return (
        {"interpretable": 0} if "maybe" in texts[0] else {"interpretable": 1, "attributable": int(is_true[0])}
    )


def send_back(out, batch, judge=by_truth, name="{}.csv"):
    for rater, page in batch.pages.items():
        with (out / "returned" / name.format(rater)).open("w", newline="") as file:
            writer = csv.DictWriter(file, batch.columns)
            writer.writeheader()
            for number, showing in enumerate(page, 1):
                answers = judge(rater, batch.texts_of(showing))
                writer.writerow({"batch": batch.code, "rater": rater, "item": number, **answers})
