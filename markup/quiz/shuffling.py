"""Whether a question's choices can be shuffled. In doubt, they keep the author's order."""

import re

from markup.document import Question

_CHOICE = r"(?:options?|choices?|answers?|alternatives?|statements?|responses?)"
_PLACE = r"(?:first|second|third|fourth|fifth|last|previous|preceding|next|former|latter)"
_LABEL = r"\(?(?:[A-Ha-h]|[1-8])\)?"
_JOIN = r"(?:,? (?i:and|or|nor|y|et|und|e|ou|oder) |, ?| ?[&+] ?)"

# In any text of a question: "option B", "the last answer", "(a) and (c)".
NAMES_A_POSITION = re.compile(
    rf"\b(?i:options?|choices?|answers?) (?:[A-H]|\([a-hA-H]\)|[b-h](?!\w))(?![\w'’-])"
    rf"|\b(?i:options?|choices?) #?[1-8]\b"
    rf"|\b(?i:{_PLACE} (?:two |three )?(?:options?|choices?|answers?))\b"
    rf"|\b(?i:answer is) \(?[A-H]\)?(?:[.,:;]|$)"
    rf"|(?:^|[.;] )\(?[A-H]\)? (?:is|are) (?:right|wrong|correct|incorrect)\b"
    r"|(?:\b(?i:opci[oó]n|respuesta|antwort|réponse)|选项|選択肢) ?\(?[A-H](?![A-Za-z])"
)
# In a choice: "all of the above", "both A and B", "neither".
NAMES_THE_OTHERS = re.compile(
    rf"(?i:\b(?:the|of|listed|mentioned|all|none|both|as|see|{_CHOICE}) (?:above|below)\b"
    rf"(?! (?:the|a|an|\d))"
    rf"|\b(?:all|none|both|neither|any|either|each) of (?:these|those|them|the (?:others?|two|"
    rf"foregoing|preceding|previous|following|rest|listed|{_CHOICE}))\b"
    rf"|^(?:all|none|both|neither)(?: (?:the |other )*{_CHOICE}| two| three| four)?"
    rf"(?: (?:is|are) (?:correct|true|right|wrong|false|incorrect|valid))?\W*$"
    rf"|\b{_PLACE} (?:one|two|three)\W*$"
    r"|\b(?:anteriores|ci-dessus|précédentes|precedenti|acima|bovenstaande)\b"
    r"|\b(?:oben|der) genannten\b"
    r"|перечисленн|以上(?:都|皆|均|全|所有|选项|答案|の)|上述|上記|ما سبق)"
    rf"|^(?i:both |only |neither |either |{_CHOICE} ){_LABEL}(?:{_JOIN}{_LABEL})*(?![\w'’ ])"
    rf"|^(?i:both |neither |either )?\(?[A-Ha-h]\)?(?:{_JOIN}\(?[A-Ha-h]\)?)+"
    r"(?: only| are \w+| is \w+)?\W*$"
    rf"|\b(?i:both|neither|either|same as) \(?[A-H]\)?(?:{_JOIN}\(?[A-H]\b|\W*$)"
)
OWN_LABEL = re.compile(r"\(?[A-Za-z1-9]\\?[.)] ")


def keeps_order(question: Question) -> bool:
    choices = [_words(choice.text) for choice in question.choices]
    notes = [question.explanation, *(choice.feedback for choice in question.choices)]
    return bool(choices) and (
        all(OWN_LABEL.match(choice) for choice in choices)
        or any(NAMES_THE_OTHERS.search(choice) for choice in choices)
        or any(NAMES_A_POSITION.search(text) for text in [*choices, *map(_words, notes)])
    )


def _words(markdown: str) -> str:
    return " ".join(re.sub(r"[*_]", "", markdown).split())
