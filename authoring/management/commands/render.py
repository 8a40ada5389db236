from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from authoring.management.base import FileCommand
from authoring.publishing import read_source
from authoring.standalone import body_html
from formats.folders.findings import FileError, findings_in, read_text


class Command(FileCommand):
    help = "Print a lesson's body as HTML or, with --out, write a file for each lesson."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path, help="a Markdown file, or a folder of them")
        parser.add_argument("--out", type=Path, metavar="DIR", help="where to write the HTML")

    def handle(self, *, path: Path, out: Path | None, **options: Any) -> None:
        if path.is_dir() and out is None:
            raise CommandError(f"{path} is a folder. Say where its HTML should go with --out DIR.")
        root, files = path.parent, [path]
        if path.is_dir():
            root = path
            files = sorted(f for f in path.rglob("*") if f.suffix.lower() == ".md" and f.is_file())
        if not files:
            raise CommandError(f"There is no .md file in {path}.")
        failed = 0
        for file in files:
            html = self.render(file)
            if html is None:
                failed += 1
            elif out is None:
                self.stdout.write(html)
            else:
                target = out / file.relative_to(root).with_suffix(".html")
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_text(html, encoding="utf-8")
        if failed:
            raise CommandError(f"{failed} of {len(files)} could not be rendered.")

    def render(self, file: Path) -> str | None:
        """The lesson's HTML, or None if it has errors. Its problems go to standard error."""
        try:
            document = read_source(read_text(str(file), file.read_bytes()), file.name)
        except FileError as error:
            self.stderr.write(str(error))
            return None
        for finding in findings_in(str(file), document.problems):
            self.stderr.write(str(finding))
        return None if document.errors else body_html(document)
