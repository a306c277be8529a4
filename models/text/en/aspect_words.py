"""English words that help to find aspects in any domain. Model-written."""

# Qualities that many kinds of thing, place or work have, and that people speak of in several
# words. Each is only a proposal: a domain keeps the words that its reviews use in one sense, and
# the quality if they use enough of them. The first two words show it to be the one that is meant.
_QUALITIES = {
    "price": """price, expensive, cost, value, cheap, overpriced, affordable, pricey, bargain,
        inexpensive, money, worth, pay, charge, overcharge, dollar, good deal, great deal, rip off,
        ripoff, rip me off, rip us off, rip you off""",
    "ease of use": "easy to use, ease, user friendly, intuitive, complicated, confusing",
    "build quality": "sturdy, durable, quality, flimsy, well made, cheaply made, fell apart",
    "reliability": "defective, stopped working, reliable, unreliable, faulty, broken, broke, crash",
    "size": "size, compact, tiny, bulky",
    "weight": "weight, lightweight, heavy, light weight, portable, weigh",
    "design": "design, sleek, stylish, ugly, cute, attractive, appearance",
    "comfort": "comfort, comfortable, uncomfortable, comfy",
    "speed": "speed, sluggish, performance, fast, slow, lag",
    "noise": "noise, noisy, quiet, loud",
    "smell": "smell, scent, odor",
    "cleanliness": """clean, dirty, cleanliness, spotless, immaculate, filthy, stain, dusty, dirt,
        grime, grubby, dingy, musty, mold, mould, mildew, cockroach, roach, bug, bed bug, bedbug,
        unclean, hygiene""",
    "delivery": "delivery, shipping, shipped, arrived",
    "customer service": "customer service, warranty, tech support, refund",
    "staff and service": """staff, staff member, service, employee, front desk, friendly, helpful,
        rude""",
    "location": """location, walking distance, located, centrally located, neighborhood,
        neighbourhood, the area, this area, minute walk, short walk""",
    "storage": "storage, storage space, memory, internal memory",
    "wifi and internet": "wifi, internet, wi fi, connectivity, internet connection",
    "packaging": "packaging, packaged, package",
    "instructions": "instructions, documentation, manual, directions",
    "installation": "installation, setup, easy to install, assembly",
    "material": "material, fabric, plastic",
    "color": "color, colour, shade, hue, colorful",
    "taste": "taste, aftertaste, flavor, flavour",
    "story": "plot, storyline, story, story line",
    "characters": "character, protagonist, hero, heroine, villain",
}
QUALITIES = {
    name: [word.strip() for word in words.split(",")] for name, words in _QUALITIES.items()
}

# Examples of two sorts of noun, from which the encoder tells the sort of any other.
_FEATURES = """quality design finish material shape colour texture taste flavor smell sound volume
tone power capacity range accuracy brightness strength durability length fit style performance pace
plot ending dialogue lyrics acting graphics ingredients formula software instructions installation
packaging warranty controls handle lid strap button switch screen battery motor blade cord zipper
hinge wheels lens seat cover stitching grip"""
_THINGS = """hammer ladder toaster blanket shampoo sofa shoes jacket bicycle printer lamp towel
pencil notebook toy doll ball bag box bottle cup knife tent hose guitar wallet umbrella dog bird
fish insects tree flowers grass rain milk paper soap fuel dirt doctor neighbor team crowd house
garden street school hair skin hand tooth weather holiday war name list group"""
FEATURES, THINGS = _FEATURES.split(), _THINGS.split()

_VERDICTS = "good great excellent nice bad amazing awesome love poor terrible perfect wonderful"
VERDICTS = _VERDICTS.split()  # said of anything
OF_THE_WHOLE = ["recommend", "buy", "purchase", "overall", "love", "happy", "disappointed"]
# They speak of no aspect, though their words do: "a waste of money" is a verdict on the whole.
# phrases.py says how they are written.
_MINE = "my|your|our|their|the|any|good"
_IDIOMS = f"""waste of? {_MINE}? hard? earned? money|dollar|buck|cash,
waste of? {_MINE}? time and|or {_MINE}? money, save your hard? earned? money, money back,
lose|refund {_MINE} money, spend your money elsewhere, at all|any cost,
worth the|my|your? hassle|trouble|effort|wait|time|risk,
worth a|the? note|mention|read|watch|listen, free of charge, great deal of, pay more? attention,
in charge, in case, sound like, rip me|us|you|people? off"""
IDIOMS = [idiom.strip() for idiom in _IDIOMS.split(",")]
CHEAP, SHODDY = "cheap", "flimsy"  # as a complaint, the first means the second

COPULAS = {"is", "was", "are", "were", "seems", "feels", "looks", "works"}
_WHEREABOUTS = "to in into on at from through under by near inside outside across"
WHEREABOUTS = set(_WHEREABOUTS.split())
BUYING = {"buy", "bought", "purchased", "own", "owned"}
PICKING = {"order", "ordered", "try", "tried", "recommend"}
