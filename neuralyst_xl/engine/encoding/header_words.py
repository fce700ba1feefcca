"""What a header says of its column: that it holds amounts, codes or identifiers."""

from __future__ import annotations

import re
from dataclasses import dataclass


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_AMOUNTS = _words(
    "age ages year years yr yrs month months week weeks day days hour hours minute minutes seconds date time "
    "quarter count counts cnt qty quantity total sum amount amt price cost fee salary income revenue sales "
    "rating rank score stars grade level size area sqft weight height length width distance speed rate "
    "percent pct population reynolds atomic octane floor jahr alter anzahl preis"
)
_POSTCODES = _words("zip zipcode postcode postalcode postal plz pincode cep")
_CODES = _POSTCODES | _words("code codes cd sku ean upc isbn naics sic fips mcc icd")
_KEYS = _words("id ids uuid guid key serial ref")
_NUMBERED = _words("no nr number nummer #")
_SUMMARIES = _NUMBERED | _words("n num avg mean total")
_CLASSES = _words(
    "class category cat type kind label cluster segment species cultivar digit klasse kategorie"
)
_THINGS = _CLASSES | _words(
    "group status reason store shop branch outlet site plant warehouse region district territory zone state "
    "county country city department dept division team product item article model brand supplier vendor "
    "customer client account employee agent operator machine route channel campaign batch lot station"
)
_OUTCOMES = _words("target label class outcome response churn churned default defaulted fraud survived")
_DOCUMENTS = _words("account acct invoice order ticket customer client employee member policy phone mobile")
_PEOPLE = _words(
    "name names surname firstname lastname fullname customer client employee contact person patient student "
    "owner passenger address phone telephone mobile"
)


@dataclass(frozen=True)
class Header:
    """In English the last word says what a column is: `Store size` is a size, and `Size code` a code."""

    words: tuple[str, ...]

    @staticmethod
    def of(text: str) -> Header:
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)
        return Header(tuple(re.findall(r"[^\W\d_]+|#", spaced.casefold())))

    def _ends_in(self, words: frozenset[str]) -> bool:
        return bool(self.words) and self.words[-1] in words

    @property
    def names_amount(self) -> bool:
        if self.names_code or self.names_key:
            return False
        if self.words[1:] and (self.words[0] in _SUMMARIES or "per" in self.words):
            return True
        if self._ends_in(_NUMBERED):
            return not _AMOUNTS.isdisjoint(self.words[-2:])  # "Week No", but not "Sales Order No".
        return not self.names_thing and not _AMOUNTS.isdisjoint(self.words)

    @property
    def names_code(self) -> bool:
        return self._ends_in(_CODES) and self.words[-2:] != ("of", "code")  # Not "Lines of code".

    @property
    def names_postcode(self) -> bool:
        return not _POSTCODES.isdisjoint(self.words)

    @property
    def names_key(self) -> bool:
        return self._ends_in(_KEYS) or self.words[:1] == ("id",)

    @property
    def names_serial(self) -> bool:
        """Such as `AccountNo`, or the index that pandas saves."""
        is_index = self.words in (("index",), ("row",), ("case",), ("unnamed",))
        return is_index or self._ends_in(_NUMBERED)

    @property
    def names_class(self) -> bool:
        return self._ends_in(_CLASSES)

    @property
    def names_outcome(self) -> bool:
        """The whole header, since `Ticket class` is as likely an input."""
        return len(self.words) == 1 and self._ends_in(_OUTCOMES)

    @property
    def names_thing(self) -> bool:
        return self._ends_in(_THINGS)

    @property
    def names_document(self) -> bool:
        return self._ends_in(_DOCUMENTS)

    @property
    def names_person(self) -> bool:
        return self._ends_in(_PEOPLE)
