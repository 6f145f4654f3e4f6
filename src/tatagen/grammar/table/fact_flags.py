"""The flags that a fact has in any language, by which rules choose its tense and its verb."""

from collections.abc import Mapping

from tatagen.facts.fact import Fact, sign_of
from tatagen.facts.kinds.course import is_regular
from tatagen.grammar.table.discourse import Discourse
from tatagen.tables.meaning.outlook import Outlook, Standing
from tatagen.tables.meaning.series import Series
from tatagen.tables.observations import amount_of


def fact_flags(fact: Fact, outlook: Outlook, said: Discourse) -> set[str]:
    """Its kind, its direction, where it stands in time, and what of it has been said."""
    timed = fact.series if fact.series and fact.series.is_timed else None
    latest = max(fact.values, key=lambda one: timed.places.get(one, 0)) if timed else fact.first[0]
    is_projected = outlook.is_projected(latest)
    is_new = latest not in said.values and not said.is_opening
    is_a_pair = fact.relation in ("change", "comparison")
    direction = fact.direction
    if fact.second and is_a_pair:
        direction = sign_of(amount_of(fact.second[0]) - amount_of(fact.first[0]))
    is_a_change = fact.relation in ("change", "growth") and bool(direction)
    return those_set(
        {
            str(fact.relation): True,
            "past": timed,
            "timed": timed,
            "annual": timed and _is_annual(timed, fact),
            "projected": is_projected,
            "starred": outlook.of(latest) in (Standing.STARRED, Standing.ESTIMATED)
            and not is_projected
            and is_new,
            "opening": said.is_opening,
            "first-said": said.values.issuperset(fact.first),
            "second-said": fact.second and said.values.issuperset(fact.second),
            "just-said": is_a_change and fact.second == (said.value,),
            "up": direction > 0,
            "down": direction < 0,
            "equal": not direction and is_a_pair,
            "all": len(fact.worked) == 1 and fact.worked[0].kind == "count",
        }
    )


def those_set(flags: Mapping[str, object]) -> set[str]:
    return {flag for flag, is_so in flags.items() if is_so}


def _is_annual(series: Series, fact: Fact) -> bool:
    """Whether a series has every year from its first to its last."""
    period, values = series.period_of(fact.first[0]), series.values
    is_whole = (values[-1].year or 0) - (values[0].year or 0) == len(values) - 1
    return bool(period and period.year and period.is_annual and is_whole and is_regular(series))
