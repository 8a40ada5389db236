from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError
from django.template.defaultfilters import pluralize

from authoring.linting import lint_tree
from authoring.management.base import FileCommand
from formats.folders.tree import read_path


class Command(FileCommand):
    help = "List the problems in a course's files. Fails if any of them is an error."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path, help="a folder, a zip, a lesson or a question bank")
        parser.add_argument("--strict", action="store_true", help="fail on warnings too")

    def handle(self, *, path: Path, strict: bool, **options: Any) -> None:
        tree = read_path(path)
        findings = lint_tree(tree)
        for finding in findings:
            # As seen from here, so that a terminal or an editor can open the file.
            place = path / finding.path if path.is_dir() else Path(finding.path)
            if finding.path in (tree.name, tree.single):
                place = path
            self.stdout.write(str(replace(finding, path=str(place))))
        errors = len([finding for finding in findings if finding.error])
        warnings = len(findings) - errors
        total = f"{errors} error{pluralize(errors)}, {warnings} warning{pluralize(warnings)}."
        if errors or (strict and warnings):
            raise CommandError(total)
        self.stdout.write(total)
