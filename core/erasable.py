"""Columns of personal data in a row that is otherwise final."""

import pgtrigger


def only_erasable(name: str, *columns: str) -> pgtrigger.Protect:
    """A trigger that lets these columns be emptied, and refuses any other change to them."""
    rewritten = " OR ".join(
        f"(OLD.{column} IS DISTINCT FROM NEW.{column} AND NEW.{column}::text <> '')" for column in columns
    )
    return pgtrigger.Protect(
        name=name, operation=pgtrigger.Update, condition=pgtrigger.Condition(f"({rewritten})")
    )
