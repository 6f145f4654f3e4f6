"""Turns a table's plans and numbers into the arrays that constrain decoding, for either engine."""

import dataclasses
import functools
import itertools
from collections.abc import Collection, Iterable

import numpy as np

from tatagen.blueprints import Blueprint, CellBlueprint, format_target, split_output
from tatagen.claims.numerals import label_numerals, table_numerals
from tatagen.errors import InputError
from tatagen.grammar.table.plans import Plan, Planner
from tatagen.grammar.table.plans.numerals import plan_numerals
from tatagen.grammar.table.plans.planner import planner_for
from tatagen.inference.decoding import Decoding, Output
from tatagen.inference.guides import Guide, Rules, plan_rows
from tatagen.inference.number_trie import Allowance, build_trie
from tatagen.inference.spelling import spelling_of
from tatagen.language.languages import file_language, require_file
from tatagen.language.lexicon import known_language
from tatagen.language.numerals import Numeral
from tatagen.model.vocabulary import UNKNOWN_ID, Tokens, Vocabulary
from tatagen.tables import UNKNOWN_LANGUAGE, Example, Prediction, linearize


@dataclasses.dataclass(frozen=True)
class Guidance:
    """One model's constraints. `rows` is the size of its output layer, and `steps` those taught."""

    vocabulary: Vocabulary
    rows: int
    decoding: Decoding
    kind: str
    steps: Collection[str] | None = None

    def __post_init__(self) -> None:
        if self.constrains_plan and self.kind != "cells":
            raise InputError(
                "CONSTRAIN_PLAN is for a model that writes cell blueprints. Unset it, or, if this model "
                "does write them, set BLUEPRINT_KIND = 'cells'."
            )

    @property
    def constrains_plan(self) -> bool:
        return self._or_for_cells(self.decoding.constrain_plan)

    @property
    def constrains_numbers(self) -> bool:
        return self._or_for_cells(self.decoding.constrain_numbers)

    @property
    def has_guides(self) -> bool:
        return self.constrains_plan or self.constrains_numbers

    @functools.cached_property
    def rules(self) -> Rules:
        """What all inputs share. A text must copy its plan, so a cell blueprint counts as no repetition."""
        marker = np.array(self.vocabulary.encode("Verbalisation:")) if self.kind == "cells" else None
        if not self.constrains_numbers:
            return Rules(marker)
        spelling = spelling_of(self.vocabulary, self.rows)
        return Rules(marker, spelling.classes, spelling.symbols, spelling.percent_moves)

    def opening(self, blueprint: Blueprint | CellBlueprint, language: str) -> Tokens:
        """The tokens of a blueprint and its marker."""
        tag = language if self.kind == "english" else None
        return tuple(self.vocabulary.encode(format_target(blueprint, "", tag)))

    def _or_for_cells(self, setting: bool | None) -> bool:
        return self.kind == "cells" if setting is None else setting


class Brief:
    """What one output about one table may be. `given` is a plan that it must follow."""

    is_stepwise = False
    """Whether the output is a single sentence of its plan, with no blueprint before it."""
    begun = ""
    """What it must begin with, from its blueprint on, if some of its sentences have been written."""

    def __init__(
        self,
        guidance: Guidance,
        example: Example,
        given: Plan | Blueprint | None = None,
        planner: Planner | None = None,
    ) -> None:
        self.guidance, self.example, self.given, self._planner = guidance, example, given, planner
        if guidance.has_guides:
            remedy = "Or set CONSTRAIN_NUMBERS and CONSTRAIN_PLAN to False."
            require_file(example.language, example.id, "constrained decoding", remedy)

    @functools.cached_property
    def language(self) -> str:
        """The code of its language's file, or else its own tag. That of a table with none is guessed."""
        if (own := self.example.language) == UNKNOWN_LANGUAGE:
            return known_language(None, self.example.table.title)
        return file_language(own) or own

    @property
    def planner(self) -> Planner:
        self._planner = self._planner or planner_for(self.example, self.guidance.steps)
        return self._planner

    def going_on(self, output: Output, plan: Plan | None, text: str) -> "Brief":
        """The brief of an output that has the blueprint of another, and this text to begin with."""
        brief = Brief(self.guidance, self.example, plan or self.given, self.planner)
        opening = output.text.rstrip().removesuffix(split_output(output.text).text.rstrip())
        brief.begun = f"{format_target(plan.blueprint, '') if plan else opening.rstrip()} {text}".lstrip()
        return brief

    def new_text(self, output: Output) -> str:
        """What an output adds to the text that it had to begin with."""
        begun = split_output(self.guidance.vocabulary.decode(self.prefix)).text if self.begun else ""
        return split_output(output.text).text.strip().removeprefix(begun.strip()).strip()

    @property
    def prefix(self) -> Tokens:
        """The tokens that it has `begun` with, or those of a given plan, where no guide holds it."""
        if self.begun:
            return tuple(self.guidance.vocabulary.encode(self.begun))
        if self.given is None or self.guidance.constrains_plan:
            return ()
        blueprint = self.given.blueprint if isinstance(self.given, Plan) else self.given
        return self.guidance.opening(blueprint, self.language)

    def guide(self) -> Guide:
        guidance, plans = self.guidance, None
        if guidance.constrains_plan:
            # A table with no values gets the empty plan.
            plans = plan_rows(list(self._offered) or [guidance.opening(CellBlueprint(()), self.language)])
        return (
            self.number_guide(plans, self._offered.values()) if guidance.constrains_numbers else Guide(plans)
        )

    def number_guide(self, plans: np.ndarray | None, offered: Iterable[Plan]) -> Guide:
        """A guide with the numbers of each plan that is offered, or with none, of the whole table."""
        guidance, table = self.guidance, self.example.table
        quoted = label_numerals(table, self.language)
        allowances = [self._allowance(plan, quoted) for plan in offered]
        spelling = spelling_of(guidance.vocabulary, guidance.rows)
        trie = build_trie(
            allowances or [Allowance(table_numerals(table, self.language))],
            spelling.writable,
            sign_first=self.language == "ar",
        )
        return Guide(plans, trie, spelling.aliases(self.language, linearize(table)))

    def plan_of(self, output: Output) -> Plan | None:
        """The true plan of cells that an output wrote, if it wrote one."""
        if isinstance(self.given, Plan):
            return self.given
        if self.guidance.constrains_plan:
            offered = self._offered.items()
            # Under T5X an output has lost its unknown tokens.
            shortened = ((tuple(one for one in ids if one != UNKNOWN_ID), plan) for ids, plan in offered)
            openings = itertools.chain(offered, shortened)
            return next((plan for ids, plan in openings if output.tokens[: len(ids)] == ids), None)
        try:
            return self.planner.from_text(output.text) if self.guidance.kind == "cells" else None
        except InputError:
            return None

    def prediction(self, output: Output) -> Prediction:
        prediction = output.as_prediction(self.example.id)
        if plan := self.plan_of(output):
            # The plan's own text, since the vocabulary may lack some of its letters.
            return dataclasses.replace(prediction, blueprint=plan.text, cells=plan.cells, at=plan.at)
        return prediction

    @functools.cached_property
    def _offered(self) -> dict[Tokens, Plan]:
        """The plans by their tokens: those that leave half of the output for text, or else the shortest."""
        guidance, found = self.guidance, dict[Tokens, Plan]()
        if guidance.constrains_plan:
            for plan in self.plans():
                found.setdefault(guidance.opening(plan.blueprint, self.language), plan)
        longest = max(guidance.decoding.max_new_tokens // 2, min(map(len, found), default=0))
        return {ids: plan for ids, plan in found.items() if len(ids) <= longest}

    def plans(self) -> list[Plan]:
        """Those that it may follow, best first."""
        if isinstance(self.given, Plan):
            return [self.given]
        if self.planner.plans_paragraphs:
            return self.planner.paragraphs(self.guidance.decoding.plan_sentences)
        return self.planner.plans()

    def _allowance(self, plan: Plan, quoted: Collection[Numeral]) -> Allowance:
        names, required = plan_numerals(plan, self.language, quoted)
        if self.guidance.decoding.constrain_ending:
            return Allowance(names, required)
        return Allowance(names.union(*required))
