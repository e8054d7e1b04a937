"""Which files a later run sends again."""

import pytest

from tests.flows import each
from tests.sample_files import joined
from tests.studio.test_documents_again import ONE, THREE, TWO, again, post, sent, service

__all__ = ["again", "service"]


@pytest.mark.parametrize("body", [{"file": "{{ item.file }}"}, {"form": {"scan": "{{ item.file }}"}}])
def test_a_page_is_not_sent_again_when_its_pdf_grows(again, service, body):
    document = each(post(service, "{{ item.page }}", **body))
    for pages, new in ((ONE, TWO), ["1", "2"]), ((ONE, TWO, THREE), ["3"]):
        again(document, {"a.pdf": joined(*pages)}, "--read-as", "pages")
        assert sent(service) == new
