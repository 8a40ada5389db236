"""A class of made-up learners, for seeing the reports before real ones arrive.

Each learner has an ability and each question a difficulty, as in the two-parameter logistic
model. The real grading marks their answers.
"""

import math
import random
from collections import defaultdict
from datetime import datetime, timedelta
from typing import Any

from django.contrib.auth.hashers import make_password
from django.utils import timezone

from accounts.models import User
from courses.models import Completion, Course, CourseClass, Lesson, Role, Window
from courses.pacing import Pace, Tally, delete_gently
from learning.models import Excusal, ProblemReport
from playground.models import LabAttempt
from playground.verdicts.mistakes import Mistake
from quizzes.dealing import draw, lay_out
from quizzes.kinds.base import Response
from quizzes.marking import Rulings, mark_attempt, pass_mark_of
from quizzes.models import Answer, Attempt, Card, QuestionVersion
from teaching.rebuilding import rebuild_learners

CLASS_NAME = "Simulated class"
LEARNERS = 60
MAX_LEARNERS = 10_000
COLOURS = "Amber Azure Coral Crimson Golden Indigo Ivory Jade Lilac Olive Russet Silver Teal"
ANIMALS = "Badger Crane Gecko Heron Ibex Lemur Lynx Newt Otter Puffin Raven Seal Tapir Vole Wren"
PROBLEM = "A simulated learner's note: I would like one more example here."
# Each model comes after those that it points to.
RECORDS = (User, Role, Completion, LabAttempt, Card, Attempt, Answer)


def add_simulated_class(
    course: Course, learners: int = LEARNERS, tally: Tally | None = None
) -> None:
    """Replaces the course's simulated class, if it has one. The same size gives the same marks."""
    remove_simulated(course)
    course_class = course.classes.create(name=CLASS_NAME, simulated=True)
    try:
        _fill_class(course_class, learners, tally)
    except BaseException:
        # Unless another run has replaced this class with its own.
        if course.classes.filter(pk=course_class.pk).exists():
            remove_simulated(course)
        raise


def _fill_class(course_class: CourseClass, learners: int, tally: Tally | None) -> None:
    course, pace = course_class.course, Pace()
    simulation = Simulation(course)
    _schedule(course_class, simulation.lessons)
    for numbers in pace.batches(range(learners)):
        if tally:
            tally(numbers[0], learners)
        users = [_user(course, number) for number in numbers]
        for user in users:
            simulation.study(user, course_class)
        with pace.writing():
            for model in RECORDS:
                model.objects.bulk_create(simulation.records.pop(model, []), batch_size=1000)
            rebuild_learners(course.pk, [user.pk for user in users])
    _give_other_times(course_class)
    _report_a_problem(course_class, simulation.lessons)


def _schedule(course_class: CourseClass, lessons: list[Lesson]) -> None:
    """A term near its end. The first module is overdue, and its quizzes have closed."""
    now = timezone.now().replace(minute=0, second=0, microsecond=0)
    of_class = {"course_id": course_class.course_id, "course_class": course_class}
    modules = list(dict.fromkeys(lesson.module_id for lesson in lessons))
    # Each has opened, and no quiz has closed, before the learners' made-up work on it.
    opens_at = now - timedelta(weeks=7)
    due = {id_: now + timedelta(weeks=n, hours=-1) for n, id_ in enumerate(modules)}
    windows = [
        Window(**of_class, module_id=id_, opens_at=opens_at, ends_at=due[id_]) for id_ in due
    ]
    windows += [
        Window(**of_class, lesson=lesson, ends_at=due[lesson.module_id])
        for lesson in lessons
        if lesson.live_revision.question_count
    ]
    Window.objects.bulk_create(windows)


def _give_other_times(course_class: CourseClass) -> None:
    """One learner gets an extension, and another a standing allowance and an excusal."""
    course, roles = course_class.course, list(course_class.roles.order_by("pk")[:2])
    first_quiz = course_class.windows.filter(module=None).order_by("pk").first()
    if first_quiz and first_quiz.lesson and len(roles) == 2:
        ends_at = timezone.now().replace(minute=0, second=0, microsecond=0) + timedelta(days=3)
        course.windows.create(learner=roles[0].user, lesson=first_quiz.lesson, ends_at=ends_at)
        course.extra_times.create(learner=roles[1].user, percent=25)
        Excusal.objects.create(learner=roles[1].user, lesson=first_quiz.lesson)


def _report_a_problem(course_class: CourseClass, lessons: list[Lesson]) -> None:
    role = course_class.roles.order_by("pk").last()
    if role and lessons:
        ProblemReport.objects.create(
            learner=role.user, lesson=lessons[0], revision=lessons[0].live_revision, text=PROBLEM
        )


def remove_simulated(course: Course, tally: Tally | None = None) -> int:
    """Return how many learners went."""
    users = User.objects.filter(simulated=True, email__endswith=f"@{_domain(course)}")
    removed = delete_gently(users, tally, least=1)
    course.classes.filter(simulated=True).delete()
    return removed


def _domain(course: Course) -> str:
    return f"simulated-{course.pk}.invalid"


def _user(course: Course, number: int) -> User:
    # The lengths of the two lists share no factor, so every pair comes up once.
    colours, animals = COLOURS.split(), ANIMALS.split()
    name = f"{colours[number % len(colours)]} {animals[number % len(animals)]}"
    if lap := number // (len(colours) * len(animals)):
        name += f" {lap + 1}"
    return User(
        name=f"{name} (simulated)",
        email=f"{name.lower().replace(' ', '.')}@{_domain(course)}",
        password=make_password(None),
        simulated=True,
        is_active=False,
    )


class Simulation:
    def __init__(self, course: Course) -> None:
        self.random = random.Random(0)
        self.records: dict[type, list[Any]] = defaultdict(list)
        self.lessons = list(course.lessons.live().in_order().select_related("published"))
        self.versions: dict[int, list[QuestionVersion]] = defaultdict(list)
        published = [lesson.live_revision.pk for lesson in self.lessons]
        versions = QuestionVersion.objects.filter(revision_id__in=published).order_by("pk")
        versions = versions.select_related("question")
        for version in versions:
            self.versions[version.revision_id].append(version)
        asked = [version.pk for each in self.versions.values() for version in each]
        self.voided = {version.question_id for version in versions if version.question.voided}
        self.difficulty = {pk: self.random.gauss(-1, 0.7) for pk in asked}
        # One question behaves as if its key were wrong, to show how the report flags that.
        self.misleading = asked[len(asked) // 8] if asked else None

    def study(self, user: User, course_class: CourseClass) -> None:
        """Add one learner's records: a run of lessons that ends some days ago."""
        place = {"course": course_class.course, "course_class": course_class}
        self.records[User].append(user)
        self.records[Role].append(Role(user=user, kind=Role.Kind.LEARNER, **place))
        chance, total = self.random, len(self.lessons)
        ability = chance.gauss(0, 1)
        reach = min(total, round(total * chance.gauss(0.7 + 0.15 * ability, 0.3)))
        if reach <= 0 or chance.random() < 0.04:
            return
        quiet = chance.uniform(8, 20) if chance.random() < 0.08 else chance.uniform(0.1, 5)
        gap = timedelta(days=chance.uniform(14, 28)) / total
        at = timezone.now() - timedelta(days=quiet) - gap * reach
        for number, lesson in enumerate(self.lessons[:reach], 1):
            at += gap
            # Whoever cannot get past a lesson stops there.
            last = number == reach < total
            moves_on = self._take_quiz(user, lesson, ability, at, persist=not last)
            labs = [
                self._try_lab(user, lesson, lab, ability, at, last)
                for lab in lesson.live_revision.labs
            ]
            if moves_on and all(labs):
                done = at + timedelta(hours=1)
                self.records[Completion] += [
                    Completion(learner=user, lesson=lesson, completed_at=done)
                ]

    def _succeeds(self, margin: float) -> bool:
        return self.random.random() < 1 / (1 + math.exp(-1.4 * margin))

    def _take_quiz(
        self, user: User, lesson: Lesson, ability: float, at: datetime, *, persist: bool
    ) -> bool:
        revision, rules = lesson.live_revision, lesson.live_revision.rules
        if not (versions := self.versions[revision.pk]):
            return True
        cards: dict[int, Card] = {}
        for number in range(1, min(rules.attempts or 5, 5 if persist else 2) + 1):
            at += timedelta(minutes=8)
            seed = self.random.getrandbits(32)
            drawn = draw(versions, rules, seed, cards, self.voided)
            answers = lay_out(drawn, seed, shuffle=rules.shuffle)
            attempt = Attempt(learner=user, lesson=lesson, revision=revision, number=number)
            attempt.started_at, attempt.submitted_at = at - timedelta(minutes=5), at
            attempt.pass_mark = pass_mark_of(lesson)
            for answer in answers:
                answer.attempt = attempt
                answer.response = self._respond(answer.version, ability, retries=number - 1)
            mark_attempt(attempt, answers, Rulings(self.voided))
            self.records[Attempt].append(attempt)
            self.records[Answer] += answers
            for answer in answers:
                cards.setdefault(answer.version.question_id, self._card(answer, at))
            shrugs = number == 1 and "quiz" not in revision.require and self.random.random() < 0.5
            if moves_on := attempt.passed or shrugs:
                break
        self.records[Card] += cards.values()
        return moves_on

    def _card(self, answer: Answer, at: datetime) -> Card:
        return Card(
            learner=answer.attempt.learner,
            question_id=answer.version.question_id,
            schedule={},
            answered_at=at,
            due_at=at + timedelta(days=self.random.uniform(10, 60) if answer.right else 0),
            known=answer.right,
        )

    def _respond(self, version: QuestionVersion, ability: float, retries: int) -> Response:
        kind = version.kind
        if version.pk == self.misleading and not retries:
            same_for_all = random.Random(1)
            return kind.mistake(same_for_all) if self._succeeds(1.5 * ability) else kind.key
        knows = self._succeeds(ability + 1.3 * retries - self.difficulty[version.pk])
        return kind.key if knows else kind.mistake(self.random)

    def _try_lab(
        self, user: User, lesson: Lesson, lab: str, ability: float, at: datetime, may_stop: bool
    ) -> bool:
        traits = random.Random(lab)
        usual, difficulty = traits.sample(Mistake.values, 3), traits.gauss(0.3, 0.5)
        for tries in range(7):
            solved = self._succeeds(ability - difficulty + 0.2 * tries) or (
                tries == 6 and not may_stop
            )
            mistake = "" if solved else self.random.choices([*usual, ""], [6, 3, 1, 2])[0]
            made = LabAttempt(learner=user, lesson=lesson, lab=lab, success=solved, mistake=mistake)
            made.created_at = at + timedelta(minutes=40 + tries)
            self.records[LabAttempt].append(made)
            if solved:
                break
        return solved
