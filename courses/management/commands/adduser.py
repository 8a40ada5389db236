import getpass
import sys
from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError
from django.db import transaction

from accounts.email_ownership import hand_over, has_proven_address
from accounts.models import User
from courses.management.lookup import find_course
from courses.models import Role

KINDS = [Role.Kind.AUTHOR, Role.Kind.INSTRUCTOR]


class Command(BaseCommand):
    help = "Make or update an account. Asks for the password, or reads a line from standard input."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email")
        parser.add_argument("--name")
        parser.add_argument("--admin", action="store_true", help="make an administrator")
        for kind in KINDS:
            parser.add_argument(f"--{kind}", metavar="COURSE", action="append", default=[])

    def handle(self, *args: Any, email: str, name: str | None, admin: bool, **options: Any) -> None:
        email = User.objects.normalize_email(email)
        user = User.objects.filter(email=email).first() or User(email=email)
        is_new = user.pk is None
        user.name = user.name if name is None else name
        user.is_superuser = user.is_superuser or admin
        roles = [(kind, find_course(slug)) for kind in KINDS for slug in options[kind]]
        try:
            user.clean_fields(exclude=["password"])
            if password := read_password(is_new):
                validate_password(password, user)
        except ValidationError as error:
            raise CommandError(f"{email}: {' '.join(error.messages)}") from None

        if not password and is_new:
            raise CommandError("A new account needs a password.")
        if not password and (admin or roles) and not has_proven_address(user):
            raise CommandError(
                f"Anyone could have signed up as {email}: the address was never verified. "
                "Give a new password, and pass it to the person that you mean."
            )
        with transaction.atomic():
            if password:
                hand_over(user, password)
            else:
                user.save()
            for kind, course in roles:
                Role.objects.get_or_create(user=user, course=course, kind=kind, course_class=None)
        self.stdout.write(f"{'Made' if is_new else 'Updated'} the account {email}.")


def read_password(is_new: bool) -> str:
    if not sys.stdin.isatty():
        return sys.stdin.readline().rstrip("\r\n")
    password = getpass.getpass("Password: " if is_new else "Password (empty keeps the old one): ")
    if password and password != getpass.getpass("Password again: "):
        raise CommandError("The two passwords differ.")
    return password
