"""The models as scikit-learn estimators, which need no store."""
