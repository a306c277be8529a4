"""English words that help to find aspects in any domain. Model-written."""

# Qualities that any thing may have, and that people speak of without naming. Each is only a
# proposal: a domain keeps the words that its reviews use in one sense, and the quality if they
# use enough of them. The first two words are those that show it to be the quality that is meant.
_QUALITIES = {
    "price": "price, expensive, cost, value, cheap, overpriced, affordable, pricey",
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
    "cleanliness": "clean, dirty, cleanliness, spotless, filthy, stain, dusty",
    "delivery": "delivery, shipping, shipped, arrived",
    "customer service": "customer service, warranty, tech support, refund",
}
QUALITIES = {name: words.split(", ") for name, words in _QUALITIES.items()}

_VERDICTS = "good great excellent nice bad amazing awesome love poor terrible perfect wonderful"
VERDICTS = _VERDICTS.split()  # said of anything
OF_THE_WHOLE = ["recommend", "buy", "purchase", "overall", "love", "happy", "disappointed"]
# Verdicts on the whole, though their words are those of price.
_IDIOMS = """waste of money, waste your money, waste my money, save your money, worth the hassle,
worth the trouble, worth the effort, cheap piece"""
IDIOMS = [idiom.strip() for idiom in _IDIOMS.split(",")]

BUYING = {"buy", "bought", "purchased", "own", "owned"}
PICKING = {"order", "ordered", "try", "tried", "recommend"}
