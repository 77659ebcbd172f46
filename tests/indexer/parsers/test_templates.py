import pytest

from citewell_indexer.parsers import markdown


def text_of(source):
    return markdown.parse(source.encode()).text


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ('Read [the leave policy]({% page "/leave/" %}) first.', "Read the leave policy first."),
        ("Read [the policy]({{ site.baseurl }}/leave/) first.", "Read the policy first."),
        ('Ask in {% channel "it-help" %} today.', "Ask in it-help today."),
        ('Before.\n\n{% include "banner.html" %}\n\nAfter.', "Before.\n\nAfter."),
        ('{% alert "Careful" %}\nKeep receipts.\n{% endalert %}', "Keep receipts."),
        ("{{< note >}}\nKeep receipts.\n{{< /note >}}", "Keep receipts."),
        ("{% comment %}Was 30 days.{% endcomment %}You get 25 days.", "You get 25 days."),
        ("Write {% raw %}{{ name }}{% endraw %} there.", "Write {{ name }} there."),
        ("| A | B |\n|-|-|\n| {{ x | upcase }}1 | 2 |", "A | B\n1 | 2"),
        ("An open {{ brace.\n\nAnd a closing }} one.", "An open {{ brace.\n\nAnd a closing }} one."),
    ],
)
def test_a_tag_is_not_text(source, text):
    assert text_of(source) == text


@pytest.mark.parametrize(
    "source", ["Use `{{ name }}` here.", "```\n{{ name }}\n```", "Use:\n\n    {{ name }}"]
)
def test_code_keeps_its_tags(source):
    assert "{{ name }}" in text_of(source)
