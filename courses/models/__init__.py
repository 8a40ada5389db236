"""A course's content, its classes, and its learners' progress."""

from courses.models.classes import CourseClass, ExtraTime, Role, Window
from courses.models.content import (
    Asset,
    AssetBytes,
    AssetUse,
    Content,
    Course,
    Lesson,
    Module,
    OldAddress,
    Revision,
    Section,
)
from courses.models.progress import Completion, PendingRebuild, Standing
