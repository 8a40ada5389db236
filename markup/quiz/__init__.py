"""The syntax of questions: finding a <quiz> block, reading it, rendering it and writing one."""


class QuestionError(Exception):
    """`offset` counts lines from the <quiz> tag."""

    def __init__(self, message: str, offset: int = 0) -> None:
        super().__init__(message)
        self.offset = offset
