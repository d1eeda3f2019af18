"""Makes `../released/`. It runs inside a copy of the released commit, and imports that commit's code.

So no refactoring applies here. `make upgrade-fixtures` runs it; the suite never does.
"""
