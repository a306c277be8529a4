"""English lemmas that tell nothing specific of a thing. Model-written, from reading reviews."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# They say how good something is, and not in what way.
VERDICTS = _words("""
acceptable adequate adore amaze amazing annoy annoying appreciate average awesome awful bad
beautiful best better brilliant complain complaint con cool crap crappy decent delight delightful
disappoint disappointing disappointment dislike dissatisfied downside drawback enjoy enjoyable
excellent exceptional fab fabulous fail fair fantastic fault favorite favourite fine frustrate
frustrating frustration fun garbage gem glad good gorgeous great happy hate horrible horribly ideal
impress impressive incredible issue junk lousy love lovely mediocre mistake negative nice nicely ok
okay outstanding perfect perfectly pleasant pleasantly please pleased pleasure poor poorly positive
pro problem recommend regret ridiculous rubbish sad satisfied satisfy shame sorry stink stupid suck
superb superior surprise terrible terrific thrill trouble unacceptable unfortunately unhappy
useless waste well wonderful worse worst worthless wow wrong
""")

# They colour or frame what is said, and are read past.
ASIDES = _words("""
absolutely amazingly apparently awfully basically bit certainly clearly completely constantly
definitely entirely especially exactly exceptionally extremely fairly far feel finally find
frequently generally highly honestly incredibly kind kinda like literally little look lot mostly
nearly occasionally overall particularly plenty pretty probably reasonably relatively seem simply
slightly sort super surprisingly tad terribly thing think totally truly usually way
""")

# What a buyer did about it, and when: the sequel to an opinion, not its reason.
SEQUELS = _words("""
able advice advise agree answer ask avoid back beware book buy call choose contact day decide end
exchange expect expectation experience hope hour know money month need night order people purchase
read receive refund replacement return review send star stay tell thank time trip try visit want
week wish year
""")

# They add nothing to the word beside them, unless they are denied: "keeps freezing", "went black".
BLAND = _words("""
become begin come device item keep make problem product put run see start stuff take unit use work
""")

# The two ends of scales, which a sentence encoder takes for near synonyms.
MORE = _words("big bright early fast hard heavy high hot huge large long loud new quick thick wide")
LESS = _words(
    "cold dark dim late light little low narrow old quiet short slow small soft thin tiny"
)

DEGREES = _words("be very so too really quite extremely bit little pretty super")  # before "thin"
CONTRACTED = {
    **{verb: f"{verb}n't" for verb in _words("do does did could would")},
    "will": "won't",
    "can": "can't",
}
LINKS = _words("and or but so because while when if which that as than")  # between two statements
COPULAS = _words("be get become feel look seem")
PARTICLES = _words("on off up down out apart away")
