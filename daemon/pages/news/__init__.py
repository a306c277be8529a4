"""Views of the news, from a subject down to an article."""
