"""Spreads a study's set-ups out into the cells of its grid."""

import functools
import itertools
import logging
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from tatagen.errors import InputError
from tatagen.experiment.config import Experiment
from tatagen.llm.large_model import LargeModel
from tatagen.llm.shots import Shots
from tatagen.study.cell_tables import CellTables
from tatagen.study.data import StudyData
from tatagen.study.folder import LLM_KINDS, UNTRAINED, GridPoint, TestSet, languages_name
from tatagen.study.jobs import Job, RunPlan, Sweep
from tatagen.study.languages import NoLanguageFileError, check_language_files, named_languages
from tatagen.study.own_task import OwnTask, tokens_digest
from tatagen.study.run_plans import RunPlanner, decoding_of
from tatagen.study.setups import Setup, Study
from tatagen.tables.datasets.sampling import sampled

_log = logging.getLogger(__name__)
_Tags = tuple[str, ...]
_Candidate = tuple[dict[str, Any], RunPlan | None, Experiment | None]


def spread_out(study: Study, setups: Mapping[str, Setup], runs: RunPlanner, out: Path) -> list[Job | Sweep]:
    """The grid's cells and sweeps, all checked now so that no slip waits for the cells before it."""
    grid = _Grid(study, runs, out)
    stages: dict[str, Job | Sweep] = {}
    for name, setup in setups.items():
        try:
            stages |= {
                one.name if isinstance(one, Sweep) else one.point.name: one
                for one in grid.stages(name, setup)
            }
        except InputError as error:
            raise InputError(f"In the set-up {name}: {error}") from None
    if not stages:
        raise InputError("This grid has no cell. Give each set-up a size, languages, a seed and a test set.")
    return list(stages.values())


class _Grid:
    def __init__(self, study: Study, runs: RunPlanner, out: Path) -> None:
        self._study, self._runs, self._out = study, runs, out
        self._tables = functools.cache(self._new_tables)

    def stages(self, name: str, setup: Setup) -> Iterator[Job | Sweep]:
        if self._runs.is_left_out(setup):
            _log.warning("Left out the set-up %s, since the data folder that it needs is not there.", name)
            return
        if setup.kind in LLM_KINDS and setup.optional and not (setup.llm or setup.llm_url):
            _log.warning("Left out the set-up %s, since no --llm is named.", name)
            return
        if self._runs.lacks_start(setup):
            _log.warning(
                "Without %s, the set-up %s starts from the pretrained model.", setup.start_from, name
            )
        for size, entry in itertools.product(
            [None] if setup.kind in UNTRAINED else setup.sizes, setup.languages
        ):
            try:
                yield from list(self._of_one_group(name, setup, size, entry))
            except NoLanguageFileError as error:
                if not setup.optional:
                    raise
                _log.warning("Left out the set-up %s. %s", name, error)

    def _of_one_group(self, name: str, setup: Setup, size: str | None, entry: Any) -> Iterator[Job | Sweep]:
        task = self._runs.own_task(setup, size) if size else None
        source = task or self._runs.data
        languages = self._runs.languages(entry, task)
        tested = _test_languages(setup, source) or languages
        learns_them = not (size is None or task or setup.data)
        if setup.test_sets:
            check_language_files(setup.kind, tested)

        llm = self._llm(setup) if setup.kind in LLM_KINDS else None
        data = self._runs.data if setup.kind == "llm" else None
        shots = Shots(data.rows("train", data.languages()), setup.shots) if data else None

        def job(candidate: _Candidate, test_set: TestSet, tags: _Tags) -> Job:
            variant, run, experiment = candidate
            own = run.training if run and isinstance(run.training, OwnTask) else source
            tables = self._tables(own, test_set, tags)
            described = languages if test_set == "ru" else tables.languages
            point = GridPoint(
                setup=name,
                kind=setup.kind,
                variant=variant,
                size=size,
                languages=languages if learns_them else described,
                seed=experiment.recipe.random_seed if experiment else None,
                test_set=test_set,
                test_languages=described if learns_them and described != languages else (),
            )
            return Job(
                point=point,
                tables=tables,
                run=run,
                experiment=experiment,
                in_paragraphs=setup.paragraph,
                llm=llm,
                shots=shots,
            )

        candidates = self._candidates(setup, size, languages) if size else [({}, None, None)]
        tests = [
            job(one, test_set, tested) for one in candidates for test_set in dict.fromkeys(setup.test_sets)
        ]
        if setup.choose_by and any(variant for variant, *_ in candidates):
            # Languages that are only tested on have no say in the choice.
            trials = [job(one, "validation", languages) for one in candidates]
            if any(row.references for row in trials[0].tables.rows):
                tried = {one.point.name for one in trials}
                yield Sweep(
                    name=f"{name}/{size}/{languages_name(languages)}",
                    metric=setup.choose_by,
                    trials=trials,
                    tests=[one for one in tests if one.point.name not in tried],
                )
                return
            _log.warning("%s has no dev tables to choose on, so each of its values is tested.", name)
        yield from tests

    def _llm(self, setup: Setup) -> LargeModel:
        limits = (self._study.llm_parallel, self._study.llm_timeout)
        return LargeModel(setup.llm or "", setup.llm_url or "", setup.llm_options, *limits)

    def _candidates(self, setup: Setup, size: str, languages: _Tags) -> list[_Candidate]:
        """For each seed the set-up itself, and then each other combination of the values that it sweeps."""
        if "MIXTURE_OR_TASK_NAME" in setup.sweep:
            raise InputError("It sweeps tasks, whose dev tables may differ. Give each a set-up of its own.")
        found: list[_Candidate] = []
        crossed = (dict(zip(setup.sweep, x, strict=True)) for x in itertools.product(*setup.sweep.values()))
        seen: list[object] = []
        for seed, variant in itertools.product(setup.seeds, [{}, *filter(None, crossed)]):
            run = self._runs.plan(setup, size, languages, seed, variant)
            experiment = self._runs.load(run.files, {**run.overrides, **decoding_of(variant)})
            for macro in (macro for macro in variant if macro not in experiment.macros):
                raise InputError(f"It sweeps {macro}, which only other macros read. Sweep those.")
            if (run.training, experiment) not in seen:
                seen.append((run.training, experiment))
                found.append((variant, run, experiment))
        return found

    def _new_tables(self, source: StudyData | OwnTask, test_set: TestSet, languages: _Tags) -> CellTables:
        split, languages = ("test", ("ru",)) if test_set == "ru" else (test_set, languages)
        if isinstance(source, OwnTask):
            tokenized = [row for row in source.rows(split) if row.example.language in languages]
            name, rows, inputs = source.name, [row.example for row in tokenized], tokens_digest(tokenized)
        else:
            name, rows, inputs = source.source, source.rows(split, languages), ""
        # TaTA has every language in every split, so one that is lacking there is a fault.
        if isinstance(source, OwnTask) or not source.is_tata:
            languages = tuple(sorted({row.language for row in rows if row.references})) or languages
            rows = [row for row in rows if row.language in languages]
        return CellTables(
            folder=self._out / "tables",
            name=test_set,
            source=name,
            split=split,
            languages=languages,
            rows=sampled(rows, self._study.test_tables, self._study.test_tables_seed),
            inputs=inputs,
        )


def _test_languages(setup: Setup, source: StudyData | OwnTask) -> _Tags:
    if setup.test_languages is None:
        return ()
    if setup.test_languages == "all":
        return source.languages("test" if "test" in setup.test_sets else "validation")
    return named_languages(setup.test_languages, "TEST_LANGUAGES", source)
