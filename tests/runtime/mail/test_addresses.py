import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from runtime.mail.addresses import AddressError, one_address


@pytest.mark.parametrize(
    ("written", "name", "address"),
    [
        ("jane@example.org", "", "jane@example.org"),
        ("\u200e \tJane.Doe+x@EXAMPLE.Org\xa0", "", "Jane.Doe+x@example.org"),
        ("MAILTO:o%27brien@example.org", "", "o'brien@example.org"),
        ("<jane@example.org>", "", "jane@example.org"),
        ('"Doe, Jane" <j@x.org>; ', "Doe, Jane", "j@x.org"),
        ("Jane Q. Doe < j@x.org >", "Jane Q. Doe", "j@x.org"),
        ("Jane (Sales) <j@x.org>", "Jane", "j@x.org"),
        ('"J@x.org" <j@x.org>', "J@x.org", "j@x.org"),
        ("Zoë Müller <zoe@Faß.de>", "Zoë Müller", "zoe@xn--fa-hia.de"),
        ("用户@例子.中国", "", "用户@xn--fsqu00a.xn--fiqs8s"),
    ],
)
def test_an_address_is_read_as_cells_hold_it(written, name, address):
    found = one_address(written)
    assert (found.display_name, found.addr_spec) == (name, address)


REFUSED = {
    "is empty": ["", " \n"],
    "several mail addresses": [
        *("a@x.org, b@x.org", "a@x.org; b@x.org", "a@x.org b@x.org", "a@x.org (b@x.org)", "a@x.org <b@x.org>"),
        *('"a@x.org" <b@x.org>', "<a@x.org> <b@x.org>", "mailto:a@x.org,b@x.org", "a@x.org\uff0cb@x.org"),
    ],
    "in quotes": ["Doe, Jane <j@x.org>"],
    "a group": ["Team: a@x.org", "Team: a@x.org, b@x.org;"],
    "a line break": [f"a@x.org{each}Bcc: b@x.org" for each in "\n\r\v\f\x1c\x85\u2028\u2029\0\ud800"]
    + ["a@x.org\n", "mailto:a@x.org%0ABcc:b@x.org"],
    "an encoded word": ["=?utf-8?q?b=40x.org=2C?= <a@x.org>", "=?utf-8?q?b?=@x.org"],
    "more than an address": ["mailto:a@x.org?cc=b@x.org"],
    "must be a domain": ["a@localhost", "a@1.2.3.4", "a@[1.2.3.4]", "a@-x.org", "a@x_y.org"],
    "too long": ["a" * 65 + "@x.org", "a@" + "abcdefg." * 32 + "org", "(" * 100_000],
    "is not a mail address": [
        *("n/a", "a@", "@x.org", "a@@x.org", "a b@x.org", "a @x.org", "a..b@x.org", "a.@x.org", "a@x..org", "a@x.org."),
        *('"a b"@x.org', "Jane <a@x.org", "a(c)@x.org", "<@relay.org:a@x.org>", "a\u200bb@x.org", "a@x,org", "(" * 500),
    ],
}


@pytest.mark.parametrize("reason", REFUSED)
def test_anything_else_is_refused_with_the_reason(reason):
    for written in REFUSED[reason]:
        with pytest.raises(AddressError, match=reason):
            one_address(written)


PIECES = st.sampled_from([*'ab.@<>",;:()[]\\ é=?\n', "x.org", "a@x.org", " <a@x.org>", "mailto:"])


@given(st.lists(PIECES, max_size=8).map("".join))
@example('"a\\"," <a@x.org>')
def test_any_text_is_refused_or_is_an_address_that_reads_back_the_same(written):
    try:
        address = one_address(written)
    except AddressError:
        return
    assert address.addr_spec.count("@") == 1
    assert one_address(str(address)) == address
