"""Themes: the specific things that reviews say, however they word them."""
