"""The commands, grouped by who uses them, and an example of each for its `--help`.

Each name is a module here with `add_arguments(parser)` and `run(args)`.
"""

GROUPS = {
    "To start": {
        "examples": "copy the tutorials' files into a new folder",
        "demo": "fine-tune, decode and score a small model, end to end",
        "doctor": "check the installation and the data, or try the devices with --run",
    },
    "For your own spreadsheets and drafts": {
        "describe": "say what a table holds, with every number traced to its cell",
        "check": "say whether a table supports or contradicts each sentence of a text",
        "read": "show how a file was understood: each value with its address, unit and labels",
    },
    "To train a model and use it": {
        "data": "import, download or inspect a data set, or have a large model write one",
        "linearize": "print each table as a model reads it",
        "blueprints": "make the plans that a model learns to write before its text",
        "train": "fine-tune a model, or resume a run",
        "infer": "describe tables with a trained model, or with a large one",
        "convert": "move weights between Hugging Face, runs and T5X",
        "tpu": "see whether an experiment fits a TPU slice, or launch it there",
    },
    "To judge systems": {
        "eval": "decode a split and score it",
        "score": "score predictions against references",
        "compare": "test whether two files of predictions differ in score",
        "ratings": "make blind rating pages, and score the files that come back",
        "study": "train, decode and score a grid of experiments",
        "report": "turn a study, runs or predictions into tables, plots and one page",
    },
    "To fit and test the judges and grammars": {
        "train-check": "fit the score of `check` to ratings",
        "train-stata": "fine-tune the learned metric StATA on ratings",
        "train-describe": "learn what `describe` says, and how, from references",
        "stata": "score texts with StATA, or measure it against ratings",
        "meta-eval": "correlate each metric with ratings",
        "wind": "run the grammar paper's own experiment, on wind forecasts",
    },
}
COMMANDS = {name: summary for group in GROUPS.values() for name, summary in group.items()}

_SMALL = "--gin_file=gin/models/flan_t5_small.gin"
_SERVED = "--llm NAME --llm-url http://localhost:8000/v1"
EXAMPLES = {
    "examples": ["tutorial"],
    "demo": ["--out runs/demo"],
    "doctor": ["--data data/tata", "--run"],
    "describe": ["wells.csv", "wells.csv --lang fr --format html --out wells.html", f"wells.csv {_SERVED}"],
    "check": ["draft.docx --tables figures.xlsx", "--text 'Kitomo had 41% in 2020.' --tables wells.csv"],
    "read": ["figures.xlsx --sheet Wells"],
    "data download": ["data/tata"],
    "data import": ["gemeinden data/gemeinden --lang de"],
    "data teach": [f"data/tata data/taught {_SERVED}"],
    "data inspect": ["data/tata"],
    "linearize": ["data/tata/test.json"],
    "blueprints build": ["--data data/tata --gin_file=gin/blueprints/flan_t5_base.gin"],
    "blueprints translate": ["--data data/tata"],
    "blueprints import": ["eng_blueprints_train.csv --data data/tata"],
    "blueprints align": ["--data data/tata"],
    "blueprints analyse": ["predictions.jsonl --tables data/tata/test.json"],
    "blueprints score-translator": ["--data data/tata --split validation --limit 100"],
    "train": [f"--data data/mine {_SMALL} --gin.MODEL_DIR=runs/first"],
    "infer": [
        "runs/first --out predictions.jsonl",
        "runs/first --tables wells.csv",
        f"--data data/tata --shots 3 {_SERVED}",
    ],
    "convert": ["runs/first exported --to huggingface"],
    "tpu fit": ["v5e --gin_file=gin/models/mt5_large.gin"],
    "tpu launch": ["my-tpu --zone us-east5-a --data data/tata --gin.MODEL_DIR=gs://bucket/run --dry-run"],
    "eval": ["runs/first --split validation --intervals"],
    "score": ["predictions.jsonl --tables data/tata/test.json --metrics fast"],
    "compare": ["first.jsonl second.jsonl --tables data/tata/test.json"],
    "ratings pages": [
        "study --out study/ratings --raters ana,ben,chi",
        "first.jsonl second.jsonl --tables test.jsonl --out ratings --ask preference",
    ],
    "ratings score": ["study/ratings"],
    "study": ["gin/studies/own_data.gin --data data/mine --out study"],
    "report": ["study", "model=model.jsonl grammar=grammar.jsonl --tables test.jsonl"],
    "train-check": ["study/ratings/ratings.csv --out weights.json"],
    "train-stata": [f"--data study/ratings {_SMALL} --gin.MODEL_DIR=runs/stata"],
    "train-describe": ["data/mine/train.jsonl --out choices.json"],
    "stata score": ["predictions.jsonl --tables data/tata/test.json --model runs/stata"],
    "stata eval": ["runs/stata --data data/tata"],
    "stata calibrate": ["runs/stata --data data/tata"],
    "meta-eval": ["study/ratings/ratings.csv --question fluency"],
    "wind train": ["sample --out wind.json"],
    "wind generate": ["wind.json sample"],
    "wind evaluate": ["sample"],
    "wind convert": ["sample"],
}
"""The arguments of each example, by its command and any action."""
