"""What staff should know of a schedule, since it may not be what they meant."""

from courses.models import Course, CourseClass
from quizzes.history import restricted_quizzes
from quizzes.releases import read_releases


def keys_out(course: Course) -> set[int]:
    """The lessons whose held key has been released to anyone."""
    releases = read_releases(restricted_quizzes(course))
    return {id_ for id_, release in releases.items() if release.is_over or release.released}


def classes_without_times(course_class: CourseClass) -> dict[int, list[str]]:
    """By quiz that closes for this class: the other real classes where it does not."""
    if course_class.simulated:
        return {}
    course = course_class.course
    closing = course.windows.filter(module=None, learner=None, ends_at__isnull=False)
    pairs = set(closing.values_list("lesson", "course_class"))
    classes = list(course.classes.filter(simulated=False))
    return {
        lesson_id: [each.name for each in classes if (lesson_id, each.pk) not in pairs]
        for lesson_id, class_id in pairs
        if class_id == course_class.pk
    }
