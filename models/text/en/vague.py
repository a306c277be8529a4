"""English lemmas that often get a verdict, and never name an aspect. Model-written."""

_NOUNS = """
amount bit buy choice complaint daughter day deal difference downfall downside drawback end fact
first hour husband idea issue job kind look lot minute month number one option part people point
problem purchase reason rest result review reviewer rip second side son star stuff thing time type
use way week wife work year
boy child experience family father friend girl guy item kid lady life man model moment mother news
reader viewer original system
person product unit version woman world bottom front inside line piece top
box set title feature luck
"""
_FILLERS = """make take come give feel find need want try know think see keep put seem new little
big long small last"""

VAGUE = frozenset(f"{_NOUNS} {_FILLERS}".split())
