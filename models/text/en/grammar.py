"""The English words that change what others mean. Model-written, from reading reviews."""

NEGATORS = {
    "not", "no", "never", "neither", "nor", "without", "hardly", "barely", "nothing", "none",
}  # fmt: skip
NOT_DENIED = {"only", "just", "doubt", "wonder"}  # "not only good", "no doubt good"
TURNS = {"but", "however", "yet"}
BLANKS = {"none", "nothing", "n", "na", "nil", "nada"}  # all that a box of pros or cons may hold
MERE_MEASURES = {"time", "way", "side", "amount", "level", "size", "bit", "lot", "thing", "enough"}
LINKING_WORDS = {"be", "seem", "feel", "look", "taste", "sound", "very", "really", "so", "quite"}
EXTREMES = {"so", "such", "this", "more"}  # as a comparative is: "never been so happy"
TROUBLES = {"problem", "issue", "concern"}
STAND_INS = {"it", "this", "that", "there"}
AUXILIARIES = {"do", "be", "have", "will", "can"}
SUBJECTS, PRONOUNS = {"i", "we", "they"}, {"it", "this", "these", "you"}
