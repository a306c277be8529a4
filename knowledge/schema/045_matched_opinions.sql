-- A sure match moves a review's opinions to that item.
CREATE TRIGGER opinions_matched AFTER INSERT ON sure_matches BEGIN
    UPDATE review_opinions SET item = new.item WHERE review = new.review;
END;
CREATE TRIGGER opinions_unmatched AFTER DELETE ON sure_matches BEGIN
    UPDATE review_opinions SET item = NULL WHERE review = old.review;
END;
