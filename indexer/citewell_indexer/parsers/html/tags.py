"""HTML's elements, by what they do to text."""


def names(words: str) -> frozenset[str]:
    return frozenset(words.split())


HEADINGS = {f"h{level}": level for level in range(1, 7)}
CODE = names("pre xmp listing plaintext")
LISTS = names("ul ol menu dir")
CONTAINERS = LISTS | names(
    "address article aside blockquote center details dialog div dl fieldset figure footer header hgroup "
    "main nav search section"
)
BLOCKS = CONTAINERS.union(
    HEADINGS,
    CODE,
    names("caption dd dt figcaption form hr legend li p summary table tbody td tfoot th thead tr"),
)
INLINE = names(
    "a abbr b bdi bdo big button cite code col colgroup del dfn em font i input ins kbd label mark picture q "
    "ruby s samp small source span strike strong sub sup time tt u var"
)
UNSEEN = names(
    "annotation audio canvas datalist iframe noembed noframes rp rt script select style svg "
    "template title video"
)
