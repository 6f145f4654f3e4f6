"""The files that ship with tatagen for its tutorials and its demo."""

import shutil
from pathlib import Path

import tatagen
from tatagen import preprocess
from tatagen.files import PathLike, new_folder

SAMPLE = Path(tatagen.__file__).with_name("sample")
# Like gin/, it lies beside preprocess/, in a checkout and in an installation.
_EXAMPLES = Path(preprocess.__file__).parents[1] / "examples"


def copy_examples(folder: PathLike) -> None:
    """Fills a new folder with the tutorials' tables and texts, and with `sample`, a data set like TaTA."""
    with new_folder(folder) as draft:
        for source, target in ((_EXAMPLES, draft), (SAMPLE, draft / "sample")):
            for path in (one for one in source.rglob("*") if one.is_file()):
                (copy := target / path.relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
                # Without its permissions, since an installation may be read-only.
                shutil.copyfile(path, copy)
