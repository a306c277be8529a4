"""The English words that change what others mean. Model-written, from reading reviews."""

NEGATORS = {
    "not",
    "no",
    "never",
    "neither",
    "nor",
    "without",
    "hardly",
    "barely",
    "nothing",
    "none",
}
NOT_DENIED = {"only", "just", "doubt", "wonder"}  # "not only good", "no doubt good"
TURNS = {"but", "however", "yet"}
BLANKS = {"none", "nothing", "n", "na", "nil", "nada"}
UNREAL = {"if", "wish", "should", "hope", "hoped", "hoping", "expected", "expecting", "supposed"}
INTENSIFIERS = {"very", "really", "extremely", "so", "super", "absolutely", "totally", "highly"}
UNSURPASSED = {"better", "happier", "more", "enough", "beat", "wait", "easier", "nicer"}
