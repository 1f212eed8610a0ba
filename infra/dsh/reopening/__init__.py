"""The rules of DSH's log reader that only `verify` needs.

They read raw rows, so that replay pays nothing for them. The rules that our own writes could break are in
`rules.py`, which the guard shares.
"""
