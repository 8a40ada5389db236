"""Learners by lessons: what each cell of the grid says."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from teaching.cohorts import Cohort, LiveLesson
from teaching.standings import QuizResult, Standing, quiz_results, score_text


def grid_rows(cohort: Cohort, standings: Sequence[Standing]) -> list[tuple[Standing, SafeString]]:
    """Each learner with their cells. A page has thousands, but few that differ."""
    results = quiz_results(cohort)
    live, solved = cohort.labs, Counter[tuple[int, int]]()
    for learner_id, lesson_id, lab, _, success in cohort.lab_tries():
        if (lesson_id, lab) in live:
            solved[learner_id, lesson_id] += success

    def cell(standing: Standing, lesson: LiveLesson) -> SafeString:
        result, own_labs = results[standing.id].get(lesson.id), solved.get((standing.id, lesson.id))
        return _cell(lesson.id in standing.done, result, own_labs, len(lesson.labs))

    return [
        (standing, mark_safe("".join(cell(standing, lesson) for lesson in cohort.lessons)))
        for standing in standings
    ]


@lru_cache(maxsize=2048)
def _cell(complete: bool, result: QuizResult | None, solved: int | None, labs: int) -> SafeString:
    """`solved` is None until a lab has been tried."""
    styles = ["done"] if complete else []
    words = ["Complete" if complete else "Not complete"]
    shown = "✓" if complete else ""
    if result:
        first, best, passed = score_text(result[0]), score_text(result[1]), result[2]
        shown = f"{'' if passed else '✗'}{best.partition('.')[0]}"
        styles += [] if passed else ["failed"]
        words += ["passed" if passed else "not passed", f"best {best}%", f"first {first}%"]
    if solved is not None:
        styles.append("lab-solved" if solved == labs else "lab-open")
        words.append(f"labs solved: {solved} of {labs}")
    return format_html(
        '<td class="{0}" title="{1}"><span aria-hidden="true">{2}</span>'
        '<span class="sr-only">{1}</span></td>',
        " ".join(styles),
        ", ".join(words),
        shown,
    )
