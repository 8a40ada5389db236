from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any
from zipfile import is_zipfile

from django.core.management.base import BaseCommand, CommandError
from django.template.defaultfilters import pluralize

from authoring.publishing import read_source
from formats.folders.findings import FileError, Finding, findings_in
from formats.folders.reading import read_folder
from formats.folders.tree import read_path
from formats.paths import path_of
from markup.document import Activity, Document, Exercise, Problem
from parley.serving.supervisor import supervised_sandbox
from playground.exercises.blocks import read_block as read_exercise
from playground.exercises.proving import Runner, prove_exercise
from playground.labs.blocks import read_block
from playground.labs.proving import prove_lab
from playground.setups.fences import line_of
from playground.setups.validation import SetupError


class Command(BaseCommand):
    help = "Try the solutions and near misses of each lab and exercise. Fails if any is wrong."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path, help="a folder, a zip or a lesson")

    def handle(self, *, path: Path, **options: Any) -> None:
        try:
            folder = read_folder(read_path(path))
        except FileError as error:
            raise CommandError(error) from None
        self.path = path
        self.counts: Counter[str] = Counter()
        for finding in folder.findings:
            self.report(finding)
        self.assets = folder.assets
        with supervised_sandbox(), Runner() as self.runner:
            for lesson in folder.state.lessons.values():
                document = read_source(lesson.source, lesson.path)
                for finding in findings_in(lesson.path, document.errors or self.prove(document)):
                    self.report(finding)
        if self.counts["errors"]:
            raise CommandError(self.total())
        self.stdout.write(self.total())

    def prove(self, document: Document) -> list[Problem]:
        return [
            Problem(line_of(fence, fault), str(fault))
            for fence in document.activities
            for fault in self.faults_in(fence, document.path)
        ]

    def faults_in(self, fence: Activity, origin: str) -> Iterable[SetupError]:
        if not isinstance(fence, Exercise):
            block = read_block(fence.source)
            if block.goal:
                self.counts["labs"] += 1
            self.counts["steps"] += len(block.goal)
            self.counts["misses"] += sum(len(step.near_misses) for step in block.goal)
            return prove_lab(block)
        self.counts["exercises"] += 1
        try:
            exercise = read_exercise(
                fence.source, lambda path: self.assets.get(path_of(path, origin) or "")
            )
        except SetupError as error:
            return [error]
        self.counts["misses"] += len(exercise.near_misses)
        return prove_exercise(exercise, self.runner)

    def report(self, finding: Finding) -> None:
        if finding.error:
            self.counts["errors"] += 1
            # As seen from here, so that a terminal or an editor can open the file.
            place = self.path / finding.path
            if not self.path.is_dir():
                place = Path(finding.path) if is_zipfile(self.path) else self.path
            self.stdout.write(str(replace(finding, path=str(place))))

    def total(self) -> str:
        labs, steps = self.counts["labs"], self.counts["steps"]
        misses, errors = self.counts["misses"], self.counts["errors"]
        count = self.counts["exercises"]
        exercises = f"{count} exercise{pluralize(count)}, " if count else ""
        return (
            f"{labs} lab{pluralize(labs)}, {steps} step{pluralize(steps)}, {exercises}"
            f"{misses} near miss{pluralize(misses, 'es')}: {errors} error{pluralize(errors)}."
        )
