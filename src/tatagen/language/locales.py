"""CLDR's data for a locale, loaded once."""

import functools

import babel


@functools.cache
def locale_of(name: str) -> babel.Locale:
    return babel.Locale.parse(name)
