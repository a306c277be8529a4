"""Finding the records that make a job fail, by trying it on some of them at a time."""

from collections.abc import Callable, Sequence

COMPANY = 100  # records beside a suspect: a fit of very few may skip what fails
CONTROLS = 4  # groups that must all fail before the fault is taken for the job's own

Trial = Callable[[Sequence[int]], str | None]  # the error that these records give, if any


def records_at_fault(keys: Sequence[int], trial: Trial, most: int) -> dict[int, str]:
    """Each record that fails in the place of one that passes, with its error.

    None is blamed if more than `most` would be, or if a failure takes several records.

    >>> records_at_fault(range(500), lambda keys: "odd" if {7, 301} & {*keys} else None, 5)
    {7: 'odd', 301: 'odd'}
    >>> records_at_fault(range(500), lambda keys: "too many" if len(keys) > 20 else None, 5)
    {}
    """
    passing = _passing_group(keys, trial)
    if passing is None:
        return {}
    company, cleared = passing[1:], set(passing)
    suspects = [key for key in keys if key not in cleared]
    blamed: dict[int, str] = {}
    failing = [(suspects, trial([*company, *suspects]))]
    while failing:
        group, error = failing.pop()
        if error is None:
            return {}
        if len(group) == 1:
            blamed[group[0]] = error
        else:
            halves = group[len(group) // 2 :], group[: len(group) // 2]
            failed = [(half, error) for half in halves if (error := trial([*company, *half]))]
            failing += failed or [(group, None)]
        if len(blamed) > most:
            return {}
    return blamed


def _passing_group(keys: Sequence[int], trial: Trial) -> Sequence[int] | None:
    for size in dict.fromkeys([max(1, min(COMPANY, len(keys) // 2)), 1]):
        starts = range(0, len(keys) - size + 1, max(size, len(keys) // CONTROLS))
        for start in starts:
            if trial(group := keys[start : start + size]) is None:
                return group
    return None
