from graph.kinds import Condition, KindInfo, setting
from runtime.lists.step import EACH_ROW, ListStep, Shaping, numbered


class Filter(ListStep):
    info = KindInfo(
        name="filter",
        title="Filter",
        description="Keeps the rows of a list that meet a condition.",
        group="Lists",
        icon="funnel",
        color="blue",
        summary="if",
        words="where keep remove select condition",
    )
    gives = "same rows"

    condition: Condition = setting("Keep rows where", alias="if", fill="condition", widget="condition", local=EACH_ROW)

    def shape(self, work: Shaping) -> None:
        meets = work.expression("if")
        for number, row in numbered(work.rows):
            if meets.of(number, row):
                work.give(row)
            else:
                work.set_aside(number, row)
