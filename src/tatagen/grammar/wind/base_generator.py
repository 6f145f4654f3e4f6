"""The base generator: rules for every true wording of a vector (Belz, 2005, section 4.2)."""

import math

from tatagen.grammar.forest import Forest, expand
from tatagen.grammar.rules import Body, Choice, Rules, Symbol, Value, nonterminal
from tatagen.grammar.wind.chunks import Tag
from tatagen.grammar.wind.directions import Direction
from tatagen.grammar.wind.phrases import Phrases
from tatagen.grammar.wind.steps import WindStep, steps_of
from tatagen.grammar.wind.times import hours_of
from tatagen.grammar.wind.vectors import LIGHT, Knots, Vector

_TURNS = {1: Tag.VEER, -1: Tag.BACK}
_TRENDS = {1: Tag.RISE, -1: Tag.FALL}
# Gusts this many times the speed tend to be put down to showers.
_SQUALL = 1.6
# The links that need no verb after them.
_STANDS_ALONE = ("then", "and then", "but then", "occasionally")


class WindGrammar:
    """The rules, worded with the given phrases.

    Only a true rule is ever offered, so no selector can say what is false. The contexts only make a choice
    more or less likely. Each value's source is its segment's index, from 0, and its field.
    """

    def __init__(self, phrases: Phrases) -> None:
        self.phrases = phrases
        self._wordings = {kind: {text: text for text in texts} for kind, texts in phrases.items()}
        self._hours = {text: hours_of(text) for text in (*phrases[Tag.ADVERB], *phrases[Tag.TIME])}

    def forest(self, vector: Vector) -> Forest:
        return expand(self.statement(vector))

    def _times(self, step: WindStep, *kinds: Tag) -> dict[str, str]:
        earliest, latest = step.window
        return {
            text: text
            for kind in kinds
            for text in self.phrases[kind]
            if (hours := self._hours[text]) and hours[0] <= latest and earliest <= hours[1]
        }

    def _gusts(self, step: WindStep) -> Symbol | str:
        return self.gusts(step, step.segment.gusts) if step.segment.gusts else ""

    def _trend(self, step: WindStep) -> Symbol:
        direction = step.segment.direction
        return self.trend(step.trend, step.habit, bool(direction and not direction.points))

    @nonterminal
    def statement(self, vector: Vector) -> Rules:
        first, *others = steps_of(vector)
        changes = []
        while others:
            step = others.pop()
            if others and step.turn and step.turn == others[-1].turn and not step.continues:
                changes.append(self.two_turns(others.pop(), step))
            else:
                changes.append(self.change(step))
        return {"segments": [self.opening(first), *reversed(changes)]}

    @nonterminal
    def two_turns(self, step: WindStep, following: WindStep) -> Rules:
        """Two changes that turn the same way. A shared verb says nothing of the speed, and so stays true."""
        verb = [self.link(step, True, True), self.manner(step, False), self.turn(step.turn)]
        first, second = ([self.wind(each), self._gusts(each), self.time(each)] for each in (step, following))
        return {
            "two verbs": [self.change(step), self.change(following)],
            "one verb": [*verb, *first, "and", *second],
        }

    @nonterminal
    def opening(self, step: WindStep) -> Rules:
        return {"wind": [self.wind(step), self._gusts(step)]}

    @nonterminal
    def change(self, step: WindStep) -> Choice:
        """A change of wind, with its time said in one of several places, or not at all."""
        segment = step.segment
        wind, gusts = self.wind(step), self._gusts(step)
        if not (segment.direction or segment.speed):
            # With no word before them, these gusts would be read as those of the last wind.
            return Choice(
                {
                    "gusts alone": ["then", gusts],
                    "gusts and time": ["then", gusts, self.time(step)],
                    "time and gusts": [self.adverb(step), gusts],
                }
            )
        rules: dict[str, Body] = {
            "time last": [self.transition(step, "last"), wind, gusts, self.time(step)],
            **{
                f"time {place}": [self.transition(step, place), wind, gusts]
                for place in ("unsaid", "first", "after link", "after verb")
            },
        }
        if gusts:
            rules["time before gusts"] = [self.transition(step, "last"), wind, self.time(step), gusts]
        return Choice(rules, (step.hour, step.changes, step.position))

    @nonterminal
    def transition(self, step: WindStep, place: str) -> Choice:
        """The words between one wind and the next."""
        early = self.adverb(step) if place == "first" else self.fronted(step) if place == "after link" else ""
        link = self.link(step, True, place != "after link")
        rules: dict[str, Body] = {}
        if step.turn or step.trend:
            late = self.time(step) if place == "after verb" else ""
            rules["verb"] = [link, early, self.action(step, place == "unsaid"), late, self.to(step)]
        if place != "after verb":
            rules["becoming"] = [
                link,
                early,
                self.manner(step, place == "unsaid"),
                self.becoming(step.settles),
            ]
            rules["no verb"] = [self.link(step, False, place == "first"), early]
        return Choice(rules, (step.index == 1, place))

    @nonterminal
    def link(self, step: WindStep, before_verb: bool, optional: bool) -> Choice:
        rules = {"none": ""} if optional else {}
        for text in self.phrases[Tag.LINK]:
            if before_verb or text in _STANDS_ALONE or (text == "and" and step.continues):
                rules[text] = text
        return Choice(rules, (step.position, step.changes, step.habit, before_verb))

    @nonterminal
    def action(self, step: WindStep, untimed: bool) -> Rules:
        verbs = (
            self.turn(step.turn) if not step.trend else self.verbs(step) if step.turn else self._trend(step)
        )
        return {
            "manner first": [self.manner(step, untimed), verbs],
            "manner last": [verbs, self.pace(step.habit)],
        }

    @nonterminal
    def manner(self, step: WindStep, untimed: bool) -> Choice:
        return Choice({"none": "", "said": self.pace(step.habit)}, (step.slow, untimed, step.habit))

    @nonterminal
    def pace(self, habit: str) -> Choice:
        return Choice(self._wordings[Tag.MANNER], (habit,))

    @nonterminal
    def verbs(self, step: WindStep) -> Choice:
        """What to say when both the direction and the speed change."""
        turn, trend, joint = self.turn(step.turn), self._trend(step), self.joint(step)
        rules: Rules = {
            "turn": turn,
            "trend": trend,
            "turn and trend": [turn, joint, trend],
            "trend and turn": [trend, joint, turn],
            "turn/trend": self.slashed(step.turn, step.trend),
        }
        return Choice(rules, (min(math.ceil(abs(step.swing)), 3), step.habit))

    @nonterminal
    def turn(self, sign: int) -> Rules:
        return self._wordings[_TURNS[sign]]

    @nonterminal
    def trend(self, sign: int, habit: str, variable: bool) -> Choice:
        return Choice(self._wordings[_TRENDS[sign]], (variable, habit))

    @nonterminal
    def slashed(self, turn: int, trend: int) -> Rules:
        turns, trends = self.phrases[_TURNS[turn]], self.phrases[_TRENDS[trend]]
        return {second: f"{first}/{second}" for first in turns for second in trends}

    @nonterminal
    def joint(self, step: WindStep) -> Rules:
        rules: dict[str, Body] = {"and": "and", "and manner": ["and", self.pace(step.habit)]}
        if "later" in self._times(step, Tag.ADVERB):
            rules["and later"] = "and later"
        return rules

    @nonterminal
    def becoming(self, settles: bool) -> Choice:
        rules = self._wordings[Tag.BECOME] | (self._wordings[Tag.SETTLE] if settles else {})
        return Choice(rules, (settles,))

    @nonterminal
    def to(self, step: WindStep) -> Choice:
        return Choice({"none": "", "to": "to"}, (step.habit, bool(step.segment.direction)))

    @nonterminal
    def time(self, step: WindStep) -> Choice:
        return Choice(self._times(step, Tag.TIME, Tag.ADVERB), (step.hour, step.habit, step.trend))

    @nonterminal
    def adverb(self, step: WindStep) -> Choice:
        return Choice(self._times(step, Tag.ADVERB), (step.last, step.hour))

    @nonterminal
    def fronted(self, step: WindStep) -> Choice:
        return Choice(self._times(step, Tag.TIME), (step.hour,))

    @nonterminal
    def wind(self, step: WindStep) -> Rules:
        parts = [self.direction(step, step.segment.direction)] if step.segment.direction else []
        if step.segment.speed:
            parts.append(self.speed(step, step.segment.speed))
        return {"wind": [*parts, self.aside(False, step.hour is None)] if parts else []}

    @nonterminal
    def direction(self, step: WindStep, direction: Direction) -> Choice:
        source = (step.index, "direction")
        if not direction.points:
            kind = Tag.CYCLONIC if direction.qualifier == "CVAR" else Tag.VARIABLE
            return Choice({text: Value(text, source) for text in self.phrases[kind]})
        openings: dict[str, list[str | Symbol]] = {
            "": [],
            "M": [self.mainly()],
            "MVAR": ["variable", self.mainly()],
            "ORVAR": ["variable or"],
        }
        before = openings[direction.qualifier]
        name = "-".join(direction.points).lower()
        rules: Rules = {"bare": [*before, Value(name, source)], "'ly": [*before, Value(f"{name}'ly", source)]}
        return Choice(rules, (min(len(name), 3), step.habit))

    @nonterminal
    def mainly(self) -> Rules:
        return self._wordings[Tag.MAINLY]

    @nonterminal
    def speed(self, step: WindStep, speed: Knots) -> Choice:
        value = Value(str(speed), (step.index, "speed"))
        if speed.low and speed.high:
            return Choice({"range": value})
        if speed.high:
            return Choice({text: [text, value] for text in self.phrases[Tag.LESS_THAN]})
        rules: dict[str, Body] = {text: [value, text] for text in self.phrases[Tag.OR_LESS]}
        return Choice({**rules, "figure": value}, (speed.bounds[1] <= LIGHT,))

    @nonterminal
    def gusts(self, step: WindStep, gusts: Knots) -> Choice:
        value, speed = Value(str(gusts), (step.index, "gusts")), step.segment.speed
        squally = bool(speed and gusts.bounds[1] >= _SQUALL * speed.bounds[1])
        aside = self.aside(True, squally)
        rules: Rules = {text: [text, value, aside] for text in self.phrases[Tag.GUST]}
        return Choice(rules, (squally, step.habit, step.segment.time is None))

    @nonterminal
    def aside(self, after_gusts: bool, likely: bool) -> Choice:
        return Choice({"none": "", **self._wordings[Tag.ASIDE]}, (after_gusts, likely))
