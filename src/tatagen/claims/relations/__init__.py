"""The facts that words such as "fell" and "highest" assert. A kind's `shape` says how its cells are found."""

from tatagen.claims.relations import pairs, rankings
from tatagen.facts.fact import Shape

FINDERS = {
    Shape.ONE: rankings.one,
    Shape.AMONG: rankings.among,
    Shape.ENDS: rankings.ends,
    Shape.VERSUS: pairs.versus,
    Shape.OVER_TIME: pairs.over_time,
}
"""By shape, what gives an assertion's fact for each series that could be meant; none if that is unclear."""
