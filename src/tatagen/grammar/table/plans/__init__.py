"""Cell blueprints for a table: the true plans, their sentences, alignment and the teacher."""

from tatagen.grammar.table.plans.aligning import Alignment
from tatagen.grammar.table.plans.plan import Figure, Plan
from tatagen.grammar.table.plans.planner import Planner
from tatagen.grammar.table.plans.teacher import Lesson, teach

__all__ = ["Alignment", "Figure", "Lesson", "Plan", "Planner", "teach"]
