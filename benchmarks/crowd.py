"""Grow a course's simulated class by copying its learners in SQL, which is far quicker than
simulating them. Run inside a site that has nothing else: python -m benchmarks.crowd COURSE N
"""

import math
import sys

import django


def _copy(cursor, model, spans, lap):
    """Add the model's original rows again, with ids and foreign keys moved up by `lap` spans."""
    quote = cursor.db.ops.quote_name
    columns, values = [], []
    for field in model._meta.concrete_fields:
        column = quote(field.column)
        target = model if field.primary_key else field.related_model
        columns.append(column)
        if target in spans:
            values.append(f"{column} + {lap * spans[target]}")
        elif field.name in ("name", "email"):
            values.append(f"substr({column}, 1, 3) || '{lap}x' || {column}")
        else:
            values.append(column)
    table = quote(model._meta.db_table)
    cursor.execute(
        f"INSERT INTO {table} ({', '.join(columns)}) "
        f"SELECT {', '.join(values)} FROM {table} WHERE id <= {spans[model]} ORDER BY id"
    )


def main(slug, learners):
    from django.core.management.color import no_style
    from django.db import connection, transaction
    from django.db.models import Max

    from accounts.models import User
    from courses.models import Completion, Role, Standing
    from playground.models import LabAttempt
    from quizzes.models import Answer, Attempt, Card, Result

    models = (User, Role, Completion, LabAttempt, Card, Attempt, Answer, Result, Standing)
    spans = {model: model.objects.aggregate(last=Max("id"))["last"] or 0 for model in models}
    originals = Role.objects.filter(course__slug=slug, user__simulated=True).count()
    assert originals == User.objects.count(), "Everyone on the site must be simulated."
    with connection.cursor() as cursor:
        for lap in range(1, math.ceil(learners / originals)):
            with transaction.atomic():
                for model in models:
                    _copy(cursor, model, spans, lap)
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)


if __name__ == "__main__":
    django.setup()
    main(sys.argv[1], int(sys.argv[2]))
