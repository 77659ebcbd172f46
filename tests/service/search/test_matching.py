"""Which words find which texts. One store holds all the languages at once."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.helpers.harness import plain, run, store_name

TEXTS = {
    "thai": "เด็กกำลังกินข้าวอยู่",
    "white": "เสื้อตัวนี้สีขาว",
    "german": "Die Kündigung muss schriftlich erfolgen und ist an die Straße der Firma zu senden.",
    "french": "Les employés reçoivent un café à l'entrée de l'hôtel chaque matin.",
    "english": "The policies on running machines apply. Old cells die within weeks. Send a résumé.",
    "greek": "Η ΟΔΟΣ είναι κλειστή για τα αυτοκίνητα.",
    "russian": "Сотрудники получают ёлочные игрушки каждый год.",
    "turkish": "Şirketin merkezi İstanbul şehrinde, deposu IĞDIR ilinde bulunmaktadır.",
    "polish": "Nasze nowe biuro znajduje się w mieście Łódź, niedaleko dworca.",
    "arabic": "ذَهَبَ الوَلَدُ إِلَى المَدْرَسَةِ فِي الصَّبَاحِ",
    "hebrew": "הַיֶּלֶד אָמַר שָׁלוֹם בירושלים",
    "hindi": "कर्मचारियों को हर साल छुट्टी मिलती है।",
    "chinese": "安徽省的员工每年有十五天年假，可以带小猫上班。",
    "japanese": "😀𠮷田ビルの経費は月末までに精算してください。ｶﾞｲﾄﾞを参照。",
    "korean": "직원은 매년 휴가를 받을 수 있습니다.",
    "compound": "Ask help.desk@corp.example, or read /etc/nginx/site_main.conf on XK-4471-B, ZT9920.",
    "loose": "The B shelf holds 4471 boxes, 4471 crates and an XK.",
    "code": "We write C++ and ＦＵＬＬＷＩＤＴＨ text about the ﬁnance of co\u00adoperation.",
}


@pytest.fixture(scope="module")
def store(server):
    return server.create_store({id: plain(text) for id, text in TEXTS.items()})


@pytest.mark.parametrize(
    ("query", "id", "marked"),
    [
        ("ข้าว", "thai", "ข้าว"),
        ("Kündigungen", "german", "Kündigung"),
        ("KUNDIGUNG", "german", "Kündigung"),
        ("Ku\u0308ndigung", "german", "Kündigung"),
        ("strasse", "german", "Straße"),
        ("cafe", "french", "café"),
        ("hotels", "french", "hôtel"),
        ("policy", "english", "policies"),
        ("resume", "english", "résumé"),
        ("οδός", "greek", "ΟΔΟΣ"),
        ("игрушка", "russian", "игрушки"),
        ("елочные", "russian", "ёлочные"),
        ("istanbul", "turkish", "İstanbul"),
        ("ığdır", "turkish", "IĞDIR"),
        ("lodz", "polish", "Łódź"),
        ("المدرسة", "arabic", "المَدْرَسَةِ"),
        ("שלום", "hebrew", "שָׁלוֹם"),
        ("ירושלים", "hebrew", "בירושלים"),
        ("छुट्टी", "hindi", "छुट्टी"),
        ("年假", "chinese", "年假"),
        ("安徽", "chinese", "安徽省"),
        ("猫", "chinese", "猫"),
        ("経費", "japanese", "経費"),
        ("ガイド", "japanese", "ｶﾞｲﾄﾞ"),
        ("휴가", "korean", "휴가를"),
        ("desk", "compound", "desk"),
        ("help.desk@corp.example", "compound", "help.desk@corp.example"),
        ("nginx", "compound", "nginx"),
        ("site_main.conf", "compound", "site_main.conf"),
        ("9920", "compound", "ZT9920"),
        ("ZT-9920", "compound", "ZT9920"),
        ("xk4471b", "compound", "XK-4471-B"),
        ("c++", "code", "C++"),
        ("fullwidth", "code", "ＦＵＬＬＷＩＤＴＨ"),
        ("finance", "code", "ﬁnance"),
        ("cooperation", "code", "co\u00adoperation"),
    ],
)
def test_a_word_is_found_and_marked(vertex, store, query, id, marked):
    found = vertex.derived(store, query, snippet_spec={"return_snippet": True})
    assert list(found) == [id]
    assert f"{marked}</b>" in found[id]["snippets"][0]["snippet"]


def test_an_exact_identifier_beats_its_loose_parts(vertex, store):
    assert vertex.ids(store, "XK-4471-B") == ["compound", "loose"]


def test_grammar_words_of_one_language_bring_in_no_other_documents(vertex, store):
    assert vertex.ids(store, "what are the policies") == ["english"]
    assert vertex.ids(store, "Wie ist die Kündigung?") == ["german"]


@pytest.mark.parametrize("query", ["{} in Iraq", "Iraq in the {}", "{} in an Iraq"])
@pytest.mark.parametrize("word", ["war", "man", "hat"])
def test_a_subject_that_is_grammar_elsewhere_still_ranks(vertex, query, word):
    texts = {
        "subject": f"The {word} was there for eight years, and Iraq has not forgotten that {word}.",
        "dates": "Dates are grown in Iraq, and Iraq is the home of the best that you can buy.",
        "german": TEXTS["german"],
    }
    store = vertex.create_store({id: plain(text) for id, text in texts.items()})
    assert vertex.ids(store, query.format(word)) == ["subject", "dates"]


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ('"running machines"', ["english"]),
        ("“RUNNING machines” café", ["english"]),
        ('"policies on running"', ["english"]),
        ('"machines running"', []),
        ('"run machine"', []),
        ('"policy"', []),
        ('"running machines" "schriftlich erfolgen"', []),
        ('"กินข้าว"', ["thai"]),
        ('"machines', ["english"]),
        ("?!", []),
    ],
)
def test_quoted_phrases_match_exactly(vertex, store, query, ids):
    assert vertex.ids(store, query) == ids


@settings(max_examples=150)
@given(
    st.lists(
        st.sampled_from([*"\"'()[]{}:^~*?\\/+-!&|<>=#\0\n ", "AND", "OR", "NOT", "words:", "\u0301", "ـ"])
    )
)
def test_punctuation_is_never_syntax(server, store, pieces):
    spec = {"snippet_spec": {"return_snippet": True}, "summary_spec": {}}
    query = "".join(pieces)
    assert server.search(store, query, spec).summary.summary_text
    assert "german" in server.ids(store, query.replace('"', "") + " schriftlich")


@pytest.mark.slow
@pytest.mark.parametrize("separator", ["\n", " "])
def test_a_part_number_at_the_end_of_a_megabyte(vertex, tmp_path, separator):
    lines = [f"Line {n} of the inventory lists an ordinary part for shelf {n % 97}" for n in range(18_000)]
    (tmp_path / "parts.txt").write_text(separator.join([*lines, "the last part is QZ-88213-X"]))
    assert (tmp_path / "parts.txt").stat().st_size > 1 << 20
    store_id = f"parts{ord(separator)}-{int(vertex.rest)}"
    run(
        "index",
        "parts.txt",
        "--store",
        store_id,
        "--data-dir",
        vertex.installation.settings.data_dir,
        cwd=tmp_path,
    )
    (found,) = vertex.derived(
        store_name(store_id), "QZ-88213-X", snippet_spec={"return_snippet": True}
    ).values()
    assert "<b>QZ-88213-X</b>" in found["snippets"][0]["snippet"]
