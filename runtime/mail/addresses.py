"""One mail address, as people write it in a cell."""

import re
import unicodedata
from email import errors
from email.headerregistry import Address, AddressHeader, HeaderRegistry
from typing import cast
from urllib.parse import unquote

from graph.values import quote
from runtime.network.hosts import canonical_host

# RFC 5321, 4.5.3.1, in bytes.
LONGEST_LOCAL_PART, LONGEST_ADDRESS = 64, 254
# With its name. The standard library's parser takes more than linear time.
LONGEST_WRITTEN = 500

_ADVICE = "Write it like jane@example.com or Jane Doe <jane@example.com>."
# Spaces, the invisible marks that come along with a copied address, and the separator that Outlook puts after one.
_AROUND = " \u200b\u200e\u200f\u202a\u202c\u2060\ufeff,;"
_SPACES = re.compile(r"[^\S\r\n\v\f\x1c-\x1f\x85\u2028\u2029]")
_BREAKS_AND_CONTROLS = {"Cc", "Cs", "Zl", "Zp"}
_ENCODED_WORD = re.compile(r"=\?.*\?=")
_DOMAIN = re.compile(r"((?!-)[a-z0-9-]+(?<!-)\.)+[a-z][a-z0-9-]*[a-z0-9]")
# The obsolete form that matters is a full stop in a name. The others change the address, which is checked afterwards.
_TOLERATED = (errors.NonASCIILocalPartDefect, errors.ObsoleteHeaderDefect)
_parse = HeaderRegistry()


class AddressError(ValueError):
    """Its text is a sentence for the user."""


def one_address(written: str) -> Address:
    """With its name, if it has one. The domain is in lower case and in ASCII, and the part before it as written."""
    try:
        return _checked(_parsed(_bare(written)))
    except AddressError as fault:
        raise AddressError(f"{quote(written)} {fault}" if written.strip() else "The mail address is empty.") from None


def _bare(written: str) -> str:
    if len(written) > LONGEST_WRITTEN:
        raise AddressError(f"is too long for a mail address, which with its name has {LONGEST_WRITTEN} characters.")
    text = _SPACES.sub(" ", written).strip(_AROUND)
    if text.lower().startswith("mailto:"):
        if "?" in text:
            raise AddressError("is a link that holds more than an address. Leave out everything from ? on.")
        text = unquote(text.partition(":")[2], errors="surrogateescape").strip()
    if any(unicodedata.category(character) in _BREAKS_AND_CONTROLS for character in text):
        raise AddressError("holds a line break or a control character, which a mail address cannot have.")
    if _ENCODED_WORD.search(text):
        raise AddressError("holds an encoded word (=?…?=). Write the name and the address as plain text.")
    return text


def _parsed(text: str) -> Address:
    try:
        header = cast(AddressHeader, _parse("To", text))
    except Exception:
        # On malformed text the parser raises IndexError, AttributeError, TypeError, RecursionError and more.
        raise _wrong(text) from None
    if any(group.display_name is not None for group in header.groups):
        raise AddressError(f"is not one mail address: a colon makes it a group. {_ADVICE}")
    if len(header.addresses) > 1 and text.count("@") == 1 and text.endswith(">"):
        raise AddressError(
            'reads as several addresses. Put a name with a comma in quotes: "Doe, Jane" <jane@example.com>.'
        )
    if len(header.addresses) != 1 or not all(isinstance(defect, _TOLERATED) for defect in header.defects):  # type: ignore[attr-defined]
        raise _wrong(text)
    address = header.addresses[0]
    plain = f"{address.username}@{address.domain}"
    # The parser drops comments, routes and spaces, so what it found must be what a reader sees.
    name, bracket, inside = text.rpartition("<")
    if (inside.removesuffix(">").strip() if bracket else text) != plain or address.addr_spec != plain:
        raise _wrong(text)
    if re.search(r"\S@\S", name.lower().replace(plain.lower(), "")):
        raise _wrong(text)
    return address


def _wrong(text: str) -> AddressError:
    if len(set(re.findall(r"[\w.+-]+@[\w.-]+", text.lower()))) > 1:
        return AddressError("holds several mail addresses, where one is expected.")
    return AddressError(f"is not a mail address. {_ADVICE}")


def _checked(address: Address) -> Address:
    local = address.username
    if "" in local.split(".") or any(
        not each.isascii() and unicodedata.category(each)[0] not in "LMN" for each in local
    ):
        raise _wrong("")
    try:
        domain = canonical_host(address.domain)
    except ValueError:
        domain = ""
    if not _DOMAIN.fullmatch(domain):
        raise AddressError("is not a mail address: what follows the @ must be a domain such as example.com.")
    if len(local.encode()) > LONGEST_LOCAL_PART or len(f"{local}@{domain}".encode()) > LONGEST_ADDRESS:
        limits = f"{LONGEST_LOCAL_PART} bytes before the @ and {LONGEST_ADDRESS} in all"
        raise AddressError(f"is too long for a mail address, which has at most {limits}.")
    return Address(address.display_name.strip(), local, domain)
