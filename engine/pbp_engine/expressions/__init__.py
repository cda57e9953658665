"""The one language of dice, sums and conditions.

Text becomes an `Expression` in `syntax`, which needs nothing but the text. `binding` gives its
names their values and works out all that holds no dice, which leaves a `Formula` of `terms`. Every
error comes in those two steps, so a formula that has been made can always be thrown.
"""
