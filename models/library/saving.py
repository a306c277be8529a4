"""An estimator as one NumPy archive of plain arrays and JSON. Loading it runs no code."""

import json
from pathlib import Path
from typing import Any, Self
from zipfile import BadZipFile

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from topicloom.errors import UsageError

FORMAT = 1


class Estimator(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """What a fit finds is kept in attributes that end in `_`, as arrays or as JSON's types."""

    def save(self, file: str | Path) -> None:
        """Write the fitted model. Its knowledge and encoder stay out: only `fit` needs them."""
        self._check_fitted()
        fitted = {name: value for name, value in vars(self).items() if name.endswith("_")}
        arrays = {
            name: value.astype(str) if value.dtype == object else value
            for name, value in fitted.items()
            if isinstance(value, np.ndarray)
        }
        params = self.get_params(deep=False).items()
        header = {
            "format": FORMAT,
            "model": type(self).__name__,
            "params": {k: v for k, v in params if k != "knowledge" and not callable(v)},
            "fitted": {name: value for name, value in fitted.items() if name not in arrays},
        }
        written = json.dumps(header, default=_plain).encode()
        with Path(file).open("wb") as archive:  # given a path, NumPy would add to its name
            np.savez(archive, allow_pickle=False, header=np.frombuffer(written, np.uint8), **arrays)

    @classmethod
    def load(cls, file: str | Path) -> Self:
        """Read what `save` wrote."""
        try:
            with np.load(file, allow_pickle=False) as archive:
                arrays = dict(archive)
            header = json.loads(arrays.pop("header").tobytes())
            kind = header["model"], header["format"]
        except (ValueError, KeyError, TypeError, EOFError, BadZipFile):
            raise UsageError(f"{file} is not a model that `save` wrote") from None
        if kind != (cls.__name__, FORMAT):
            raise UsageError(
                f"{file} holds {kind[0]} in format {kind[1]}, not {cls.__name__} in format {FORMAT}"
            )
        model = cls(**header["params"])
        for name, value in (header["fitted"] | arrays).items():
            setattr(model, name, value)
        return model

    def _forget_fit(self) -> None:
        for name in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, name)

    def _check_fitted(self) -> None:
        if not any(name.endswith("_") for name in vars(self)):
            raise UnfittedError("the model is not fitted yet: call fit(documents) first")


class UnfittedError(UsageError, AttributeError):
    """Also an AttributeError, so that `hasattr` on a result says no."""


def _plain(value: Any) -> Any:
    if not isinstance(value, np.generic | np.ndarray):
        raise UsageError(f"a parameter of type {type(value).__name__} cannot be saved")
    return value.tolist()
