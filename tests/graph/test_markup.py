import pytest

from graph.templates import compile_text


def stripped(page):
    return compile_text("{{ page | striptags }}").fill({"page": page}.get)


@pytest.mark.parametrize(
    "page, words",
    [
        ("<STYLE>p>a{}</STYLE><script type=x>if (a<b) '</p><!--'</script ><template>t</template>a", "a"),
        ("a<script>never closed", "a"),
        ("<script src='a.js'/>a <scripture>b</scripture>", "a b"),
        ("<h1>Kettle</h1><table><tr><td>2<td>15</table>a<br>b<li>c", "Kettle 2 15 a b c"),
        ("<b>K</b>et<wbr>t<span class=x>l</span><!-- <p> -->e<a href=/>s</a>.", "Kettles."),
        ("<a>home</a><a>about</a> <span>Tea</span><span>Jam</span> <b>$</b><b>19</b>", "home about Tea Jam $19"),
        ("1,250<sup>2</sup> H<sub>2</sub>O 1<sup>st</sup> <s>$20</s><b>$15</b>", "1,250 2 H2O 1st $20 $15"),
        ("""<a title="a > b" onclick='x<y'>link</a> <p class=it's>b</p>""", "link b"),
        ("<?xml version='1.0'?><!DOCTYPE x><größe>1</größe><n:b><![CDATA[<p>2</p>]]></n:b>", "1 2"),
        ("1 < 2 and 3 > 2, a<b or <ada@example.com> <3", "1 < 2 and 3 > 2, a<b or <ada@example.com> <3"),
        ("<td>&nbsp;</td>&lt;b&gt; &amp;amp; &#x41;&eacute;", "<b> &amp; Aé"),
    ],
)
def test_striptags_gives_the_words_that_a_reader_sees(page, words):
    assert stripped(page) == words


@pytest.mark.parametrize("piece", ["<a ", '<a ="<a " ', "<a ='", "<!", "<?", "<a", "<!-", "</script ", "<a x= "])
def test_a_megabyte_of_tags_that_never_close_is_text(piece):
    """Scanning on from each of them would outlast the test's time limit."""
    page = piece * (2**20 // len(piece))
    assert stripped(page) == page.strip()
