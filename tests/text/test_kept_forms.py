import numpy as np

from topicloom.knowledge.review_words import drop_unused_forms, form_ids, keeping_forms, load_forms
from topicloom.models.text.review_text import WordForms


def test_an_id_that_is_given_to_a_new_word_is_read_as_that_word(store):
    def stored(word):
        return form_ids(store.db, WordForms([word], [word], np.ones(1, bool)), np.ones(1, int))

    with keeping_forms():
        ids = stored("kettle")
        assert load_forms(store.db, ids)[0] is load_forms(store.db, ids)[0]
        drop_unused_forms(store.db)
        assert stored("toaster").tolist() == ids.tolist()
        assert load_forms(store.db, ids)[0].words == ["toaster"]
