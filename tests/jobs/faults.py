from django.db import OperationalError


def lose_the_database():
    """It cuts a job off as a kill does: the worker runs it again from the top."""
    raise OperationalError


def break_down():
    raise RuntimeError
