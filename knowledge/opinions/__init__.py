"""Seeds, learned polarity, and each review's opinions."""

OPINIONS = "opinions"  # the kinds of fit
POLARITY = "polarity"
