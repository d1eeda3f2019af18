"""FUZZ_SEED and FUZZ_ROUNDS choose another run than CI's, or a longer one."""

import os
from random import Random

SEED, ROUNDS = os.environ.get("FUZZ_SEED", "1"), int(os.environ.get("FUZZ_ROUNDS", 1))

NONSENSE = [
    *("", " ", "\0", "a\0b", "-1", "0", "NaN", "inf", "1e999", "9" * 19, "9" * 5000, "²", "١٢٣"),
    *("0001-01-01", "9999-12-31", "2027-02-30", "%", "%(name)s {0} {{ 7 }}", "<b>'\"&amp;", "../..", "\\"),
    *("[", "=1+1", "a@b", "xn--", ".", "\u202eelpmaxe", "İß\u0301ǅ", "𝔘🙂", "界" * 300, "a\u2028b\x85c\x1b"),
    "a" * 70_000,
]


def dice_for(subject):
    """Each subject has its own, so that a new form changes no other's run."""
    return Random(f"{SEED}:{subject}")


def damaged(dice, data):
    """Cut short, or with a few bytes replaced."""
    at = dice.randrange(len(data) or 1)
    if dice.random() < 0.3:
        return data[:at]
    return data[:at] + dice.randbytes(dice.randrange(4)) + data[at + dice.randrange(4) :]
