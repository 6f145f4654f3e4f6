"""A run in a bucket, through gcsfs and a stand-in for Cloud Storage."""

import pytest
from run_support import BEST, STEPS, STORED, TABLES, damage, train_flags

from tatagen.cli.main import main
from tatagen.experiment.models import load_model
from tatagen.model.t5x.event_files import logged_scalars
from tatagen.storage.checksums import verify
from tatagen.training.run_folder import RunFolder

from bucket_support import serve_bucket
from support import largest_difference

RUN = "gs://bucket/run"


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "local"
    assert main(train_flags(folder)) == 0
    return folder


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    """What the bucket held after each write or removal of a whole run, with its data and cache there too."""
    with serve_bucket() as bucket, pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("own_cache")))
        patch.setenv("TATAGEN_CACHE", "gs://bucket/cache")
        assert main(train_flags(RUN, TATAGEN_DATA=bucket.copy_in(STORED / "data", "data"))) == 0
    return bucket.history


@pytest.fixture
def bucket(history):
    with serve_bucket() as bucket:
        bucket.objects = dict(history[-1])
        yield bucket


def assert_same_run(bucket, local):
    theirs, ours = RunFolder(RUN), RunFolder(local)
    assert theirs.checkpoints.latest() == ours.checkpoints.latest()
    for step in (BEST, STEPS):
        models = (run.model(run.checkpoints.path(step)).params for run in (theirs, ours))
        assert largest_difference(*models) == 0
    for tag in ("train/loss", "validation/loss"):
        assert logged_scalars(theirs.logs, tag) == logged_scalars(ours.logs, tag) != {}
    parts = {"/".join(name.split("/")[2:4]) for name in bucket.objects if name.startswith("run/checkpoints")}
    assert parts == {str(path.relative_to(local / "checkpoints")) for path in local.glob("checkpoints/*/*")}


def test_a_run_in_a_bucket_equals_a_local_one_and_every_command_opens_it(bucket, local, tmp_path, cli):
    assert_same_run(bucket, local)
    for command, *flags in (("infer",), ("eval", "--json")):
        assert cli(command, RUN, *flags)[:2] == (0, cli(command, local, *flags)[1])
    assert cli("convert", f"{RUN}/checkpoints/checkpoint_{BEST}/", tmp_path / "export")[0] == 0
    assert largest_difference(load_model(tmp_path / "export").params, load_model(local).params) == 0


def test_whenever_a_run_is_killed_its_latest_and_best_checkpoints_are_whole(bucket, history):
    def names(objects):
        """Only these decide which checkpoints count, so moments that agree in them are tried at both ends."""
        return {name: objects[name] for name in objects if name.endswith(("UNFINISHED", "progress.json"))}

    checkpoints, steps = RunFolder(RUN).checkpoints, []
    for before, objects, after in zip([{}, *history], history, [*history[1:], {}], strict=False):
        bucket.objects = objects
        if names(before) == names(objects) == names(after) or not (progress := checkpoints.latest()):
            continue
        last, best = checkpoints.path(progress.step), checkpoints.path(progress.best[0])
        for folder in (last / "params", last / "optimizer", best / "params"):
            assert (folder / "tatagen_checksums.json").exists()
            verify(folder)
        steps.append(progress.step)
    assert (steps, set(steps)) == (sorted(steps), {2, 4, 6})


def unfinished(objects, folder):
    return f"run/checkpoints/checkpoint_{folder}/UNFINISHED" in objects


MOMENTS = {
    "in its first save": lambda objects: (
        unfinished(objects, 2) and not any("_4/" in name for name in objects)
    ),
    "removing a checkpoint": lambda objects: (
        unfinished(objects, 2) and any("_4/" in name for name in objects)
    ),
    "removing the optimiser's state": lambda objects: unfinished(objects, "4/optimizer"),
}


@pytest.mark.parametrize("moment", MOMENTS)
def test_a_killed_run_resumes_exactly(bucket, history, local, cli, moment):
    states = list(filter(MOMENTS[moment], history))
    bucket.objects = dict(states[len(states) // 2])
    assert cli(*train_flags(RUN))[0] == 0
    assert_same_run(bucket, local)


def test_a_process_whose_run_is_taken_over_stops_and_removes_nothing(bucket, cli):
    def take_over(method, name):
        if method == "POST" and "checkpoint_7/params" in name:
            bucket.objects["run/.owner"] = b"another process"

    before, bucket.watch = dict(bucket.objects), take_over
    status, _, errors = cli(*train_flags(RUN, FINETUNE_STEPS=7))
    assert (status, "Another process has taken over" in errors) == (1, True)
    assert all(bucket.objects[name] == before[name] for name in before if "checkpoints/" in name)
    assert RunFolder(RUN).checkpoints.latest().step == STEPS
    assert "is not whole" in cli("infer", f"{RUN}/checkpoints/checkpoint_7")[2]


def test_a_command_that_is_refused_takes_nothing_over(bucket, history, cli):
    assert "other settings" in cli(*train_flags(RUN, BATCH_SIZE=3))[2]
    del bucket.objects[f"run/checkpoints/checkpoint_{STEPS}/progress.json"]
    assert "has no progress.json" in cli(*train_flags(RUN))[2]
    assert bucket.history == []


def test_a_bucket_that_refuses_is_not_taken_for_an_empty_one(bucket, cli):
    bucket.watch = lambda method, name: 403 if method == "GET" and not name else None
    status, _, errors = cli(*train_flags(RUN))
    assert (status, "Forbidden" in errors, bucket.history) == (1, True, [])


@pytest.mark.parametrize("to", ["run", "huggingface", "t5x-legacy"])
def test_every_format_opens_in_a_bucket_and_is_checked_there(bucket, local, tmp_path, cli, to):
    cli("convert", local, export := tmp_path / "export", "--to", to)
    model = bucket.copy_in(export, "model")
    assert largest_difference(load_model(model).params, load_model(local).params) == 0
    path = damage(export, {"huggingface": "*.safetensors", "t5x-legacy": "*/target.*/*"}.get(to, "**/d/*"))
    bucket.copy_in(export, "model")
    assert f"{model}/{path.relative_to(export)} is damaged" in cli("infer", model, "--tables", TABLES)[2]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["infer", "gs://bucket/typo"], "holds no run"),
        (train_flags("gs://other/run"), "MODEL_DIR gs://other/run cannot be written"),
        (train_flags(f"{RUN}/logs"), "holds something that is not a run"),
    ],
)
def test_a_wrong_path_is_refused(bucket, cli, arguments, message):
    status, _, errors = cli(*arguments)
    assert (status, message in errors) == (2, True)
