import base64
import json

import pytest

from citewell.access.callers import OPERATOR
from citewell.answers.spec import ContentSpec, SummarySpec
from citewell.answers.summary.citations import plain_text
from citewell.app.query.search import SearchParams, search_and_summarize
from citewell_indexer.domain.controls import Target
from citewell_indexer.errors import InvalidArgumentError
from tests.helpers.drive import Drive, lines
from tests.helpers.harness import install

CLEAN = 'sku,title,price,zip,note\nA1,Café crème,4.5,01234,"Served hot.\nIn a cup."\nB2,Thé,3,99999,\n'


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        CLEAN.replace(",", ";").encode(),
        ("Menu,,,,\n,,,,\n" + CLEAN.replace("B2", ",,,,\nB2") + "\n\n").encode(),
    ],
)
def test_a_csv_gives_the_same_records_however_it_was_saved(drive, saved):
    drive.write("Menu É.CSV", saved)
    assert drive.index(data_schema="csv", id_field="sku") == "2 added"
    assert {document.id: document.fields for document in drive.documents().values()} == {
        "A1": {
            "sku": "A1",
            "title": "Café crème",
            "price": 4.5,
            "zip": "01234",
            "note": "Served hot.\nIn a cup.",
        },
        "B2": {"sku": "B2", "title": "Thé", "price": 3, "zip": "99999"},
    }


def test_an_faq_answers_with_its_answer(drive):
    faq = [
        {
            "id": 1,
            "question": "How do I reset my password?",
            "answer": "Open Settings and choose Security.",
            "area": "IT",
        },
        {
            "id": 2,
            "question": "Where can I park?",
            "answer": "Use the yard behind the depot.",
            "area": "Site",
        },
    ]
    drive.write("faq.json", json.dumps(faq, indent=2))
    assert drive.index(data_schema="custom") == "2 added"
    spec = ContentSpec(snippet=True, answer_count=1, summary=SummarySpec())
    found = search_and_summarize(
        drive.installation, SearchParams(Target("default"), "reset password", spec, OPERATOR), print
    )
    assert found.results[0].hit.document.id == "1"
    assert found.results[0].answers[0].text == faq[0]["answer"]
    assert plain_text(found.summary.claims) == f"{faq[0]['question']}\n{faq[0]['answer']}"


def test_a_bad_line_fails_alone_and_spares_its_file_from_pruning(drive):
    drive.write("r.jsonl", lines({"_id": "a", "title": "A"}, {"_id": "b", "title": "B"}))
    drive.index(data_schema="custom", id_field="_id")
    drive.write(
        "r.jsonl",
        lines({"_id": "a", "title": "A"}, "", '{"_id": "b",', {"title": "C"}, "[1]", '{"_id":"n","x":NaN}'),
    )
    assert drive.index(data_schema="custom", id_field="_id") == "1 unchanged, 4 failed"
    assert [failure.name.rpartition(" ")[2] for failure in drive.report.failures] == ["3", "4", "5", "6"]
    drive.write("r.jsonl", lines({"_id": "a", "title": "A"}))
    assert drive.index(data_schema="custom", id_field="_id") == "1 unchanged, 1 removed"


def test_the_last_record_with_an_id_wins_on_every_run_and_is_reported(drive):
    drive.write("r.jsonl", lines({"id": "a", "title": "First"}, {"id": "a", "title": "Second"}))
    for _ in range(2):
        drive.index(data_schema="custom")
        assert list(drive.documents()) == ["Second"]
        assert "replaces an earlier" in drive.report.entries[0].text


def test_a_vertex_export_is_imported_unchanged_through_a_uri_map(tmp_path):
    with install(tmp_path / "data", uri_map=[f"gs://bucket={tmp_path / 'copy'}"]) as installation:
        drive = Drive(installation, tmp_path / "copy")
        drive.write("docs/a 1.txt", "Apples.")
        inline = {"mime_type": "text/plain", "raw_bytes": base64.b64encode(b"Pears.").decode()}
        export = lines(
            {
                "id": "a",
                "structData": {"title": "A"},
                "content": {"mimeType": "text/plain", "uri": "gs://bucket/docs/a 1.txt"},
            },
            {"id": "b", "json_data": '{"title": "B"}', "schemaId": "default_schema", "content": inline},
        )
        drive.write("export.jsonl", export)
        assert drive.index("gs://bucket/*.jsonl", data_schema="document") == "2 added"
        assert (drive.documents()["A"].id, drive.documents()["A"].link) == ("a", "gs://bucket/docs/a 1.txt")
        drive.write("docs/a 1.txt", "Grapes.")
        assert drive.index("gs://bucket/*.jsonl", data_schema="document") == "1 updated, 1 unchanged"
        assert drive.find("grapes pears") == ["A", "B"]


def test_a_schema_that_does_not_fit_is_refused_with_the_one_that_does(drive):
    drive.write("r.jsonl", lines({"id": "a", "colour": "red"}))
    with pytest.raises(InvalidArgumentError, match="data schema custom"):
        drive.index(data_schema="document")
    drive.index(data_schema="custom")
    with pytest.raises(InvalidArgumentError, match="holds records"):
        drive.index(data_schema="content")


def records(drive):
    return {document.id: document.fields for document in drive.documents().values()}


def test_a_header_with_unnamed_columns_is_still_the_header(drive):
    drive.write("r.csv", "id,question,answer,,\na,Why?,Because.,x,y\nb,How?,Gently.,x,y\nc,Who?,Me.,x,y\n")
    assert drive.index(data_schema="csv") == "3 added"
    assert (records(drive)["a"]["answer"], drive.report.entries) == ("Because.", [])


@pytest.mark.parametrize(("name", "options"), [("ID", {}), ("SKU", {"id_field": "sku"})])
def test_the_row_with_the_id_field_in_any_case_is_the_header(drive, name, options):
    drive.write("r.csv", f"Price list,Spring,Draft\n{name},title,price\n1,Tea,3\n2,Milk,2\n")
    assert drive.index(data_schema="csv", **options) == "2 added"
    assert records(drive)["1"] == {name: "1", "title": "Tea", "price": 3}
    assert "Line 1 was left out" in drive.report.entries[0].text


def test_a_value_that_reads_id_does_not_make_a_header(drive):
    drive.write("r.csv", "title,state\nBoise,ID\nSalem,OR\n")
    assert drive.index(data_schema="csv") == "2 added"


@pytest.mark.parametrize(
    ("name", "cells", "values"),
    [
        ("n", ["1.9", "1.10"], ["1.9", "1.10"]),
        ("n", ["1.10", "1.2.3"], ["1.10", "1.2.3"]),
        ("App Version", ["1.10", "1.20"], ["1.10", "1.20"]),
        ("n", ["4.50", "3.5", "2"], [4.5, 3.5, 2]),
        ("n", ["1.10", "4.50"], [1.1, 4.5]),
        ("n", ["1.10", "3.5", "2.05"], [1.1, 3.5, 2.05]),
    ],
)
def test_versions_stay_text_and_prices_are_numbers(drive, name, cells, values):
    drive.write("r.csv", f"id,title,{name}\n" + "".join(f"{n},T{n},{c}\n" for n, c in enumerate(cells)))
    drive.index(data_schema="csv")
    assert [fields[name] for fields in records(drive).values()] == values


@pytest.mark.parametrize("text", [json.dumps({"id": "a", "n": [1]}, indent=2), '{"id": "a",\n "n": 1}\n'])
def test_an_object_spread_over_lines_is_one_failure_with_its_remedy(drive, text):
    drive.write("r.json", text)
    assert drive.index(data_schema="custom") == "1 failed"
    assert "on one line" in drive.report.failures[0].text


@pytest.mark.parametrize(("pattern", "report"), [("export-*", "1 added"), ("*", "1 added, 2 skipped")])
def test_a_pattern_names_its_files_whatever_their_extension(drive, pattern, report):
    drive.write("export-000", lines({"id": "a", "structData": {"title": "A"}}))
    drive.write("README.md", "An export.")
    drive.write("_SUCCESS", "")
    assert drive.index(f"{drive.path.as_uri()}/{pattern}", data_schema="document") == report


def test_a_record_does_not_bring_in_an_excluded_file_or_a_stray_link(drive, tmp_path):
    (outside := tmp_path / "outside.txt").write_text("Named on purpose.")
    drive.write("open/menu.txt", "Soup.")
    drive.write("hr/pay.txt", "Ninety thousand.")
    (drive.path / "stray.txt").symlink_to(outside)
    (drive.path / "inner.txt").symlink_to("hr/pay.txt")
    uris = ["open/menu.txt", "../outside.txt", "hr/pay.txt", "open/../hr/pay.txt", "inner.txt", "stray.txt"]
    drive.write(
        "export.jsonl",
        lines(
            *(
                {"id": f"d{at}", "structData": {"title": uri}, "content": {"uri": uri}}
                for at, uri in enumerate(uris)
            )
        ),
    )
    drive.index(data_schema="document")
    assert sorted(drive.documents()) == sorted(uris[:5])
    for options in {"excluded": (str(drive.path / "hr"),)}, {}:
        drive.index(**options)
        assert sorted(drive.documents()) == sorted(uris[:2])
        assert not drive.report.failures


def test_an_id_with_half_a_surrogate_pair_fails_alone(drive):
    records = [{"id": own, "structData": {"title": "A"}} for own in ("a\ud800", "b")]
    drive.write("r.jsonl", "\n".join(map(json.dumps, records)))
    assert drive.index(data_schema="document") == "1 added, 1 failed"
