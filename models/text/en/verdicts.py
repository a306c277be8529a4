"""English lemmas that tell nothing specific of a thing. Model-written, from reading reviews."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# They say how good something is, and not in what way.
VERDICTS = _words("""
acceptable adequate adore amaze amazing annoy annoyance annoying appreciate avail average aweful
awesome awful awsome bad beautiful beautifull best better bonus brainer breaker breathtaking
brilliant bummer complain complaint con cool crap crappy deal decent delight delightful
disapointed disappoint disappointing disappointment disaster disgust dislike dissapointed
dissapointing dissatisfied downside drawback dump enjoy enjoyable excelent excellant excellent
exceptional fab fabulous fail failure fair fantastic fault favorite favourite fine flawless
fortunate frustrate frustrating frustration fun garbage gem glad good gorgeous great gripe gross
happy hassle hate headache hesitate hesitation horible horrible horribly ideal impress impressive
inconvenience incredible interesting irritate issue joke junk letdown like lousy love lovely luck
lucky mediocre mess mistake nasty negative nice nicely nightmare ok okay outstanding pain perfect
perfection perfectly pity pleasant pleasantly please pleased pleasent pleasure plus poor poorly
positive pro problem recommend regret ridiculous rubbish ruin sad satisfied satisfy shame
shortcoming silly sorry spectacular stink struggle stun stunning stupid suck superb superior
surprise terible terrible terrific thrill trash trouble ugh unacceptable unfortunately unhappy
unpleasant upset useless waste well wonderful wonderfull worry worse worst worthless wow wrong yuck
""")

# They colour or frame what is said, and are read past.
ASIDES = _words("""
absolutely amazingly apparently awfully basically bit certainly clearly completely constantly
correctly definitely entirely especially exactly exceptionally extremely fairly far feel finally
find four frequently fully generally highly honestly incredibly kind kinda literally little look
lot mostly nearly occasionally overall particularly plenty pretty probably properly reasonably
relatively seem simply slightly sort super surprisingly tad terribly thing think three totally
truly two usually way
""")

# What a buyer did about it, and when: the sequel to an opinion, not its reason.
SEQUELS = _words("""
able advice advise agree answer anymore ask avoid aware back beware book buy buyer call choose
contact day decide end exchange expect expectation experience give hope hour idea inform know
matter month need night order pay people purchase read reason receive refund replacement return
review send star stay suppose sure tell thank time today trip try visit want warn week wish year
yesterday
""")

# They add nothing to the word beside them, unless they are denied: "keeps freezing", "went black".
BLAND = _words("""
become begin come device item keep make money problem product put run see side start stuff take
unit use work
""")

# Alone, they leave a reader asking "to do what?"
INCOMPLETE = _words("""
difficult difficulty drag easy force greet hard helpful impossible lay locate refuse simple
situate unable useful worth
""")

COMPLETING = _words("use money")  # bland, and yet an answer: "easy to use", "worth the money"
INFLECTIONS = ("s", "ed", "en")  # a verb alone reads better with one: "freezes", not "freeze"
ABSENT = ("no ", "without ", "lack")  # how a label says that a thing is missing
LACKS = _words("lack")  # it denies what follows
DEGREES = _words("be very so too really quite extremely bit super")  # before "thin"
CONTRACTED = {
    **{verb: f"{verb}n't" for verb in _words("do does did could would")},
    "will": "won't",
    "can": "can't",
}
LINKS = _words("and or but so because while when if which that as than")  # between two statements
DETERMINERS = {"the", "a", "an", "its", "their", "my", "our", "your"}
COPULAS = _words("be get become feel look seem")
PARTICLES = _words("on off up down out apart away")
