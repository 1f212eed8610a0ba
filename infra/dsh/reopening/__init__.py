"""The rules of DSH's log reader that only `verify` needs.

They work on raw rows, so an ordinary replay need not parse the fields that only they check.
The rules that our own writes could break are in `infra/dsh/rules.py`, where the guard uses them too.
"""
