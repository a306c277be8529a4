"""How an English article names the parts that are about no one aspect. Model-written."""

import re

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
BYLINE = re.compile(
    r"(?:(?:written|reviewed|posted|words|review|story|photos?|photography) )?by[ :]"
    r"(?!(?:far|default|design|contrast|comparison|and large|the way|no means|all means)\b)"
    r"|(?:last )?(?:published|updated|posted|reviewed)(?:$|:|.*\d| (?:on|in|by|today|yesterday)\b)"
    r"|(?:author|rating|score|date|photo|image):"
    rf"|(?:\w+,? )?(?:{_MONTH} \d\d?|\d\d? {_MONTH}),? \d{{4}}|\d{{4}}-\d\d-\d\d"
    r"|\d+[ -]min(?:ute)?s? read"
    r"|(?:advertisement|share(?: this.*)?|\d+ comments)$|https?://\S+$",
    re.I,
)
TITLE_WORD = re.compile(r"\b(?:review(?:ed)?|tested|hands.on)\b", re.I)
INTRODUCTION = re.compile(r"intro(?:duction)?|overview|background|at a glance|in brief", re.I)
CONCLUSION = re.compile(
    r"(?:(?:the|our|my|final|in) )*(?:verdict|conclusions?|summary|thoughts|bottom line|word)"
    r"|wrap.up|overall|should you (?:buy|stay|go|book).*|pros|cons|pros (?:and|&) cons",
    re.I,
)
