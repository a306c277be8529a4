"""Measures and studies that compare models. No fit imports them."""
