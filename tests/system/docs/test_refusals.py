"""The migration page's lists of what is refused, against Google's client and the server's own tables."""

import inspect
import re
from collections import defaultdict
from contextlib import suppress

from google.cloud import discoveryengine_v1, discoveryengine_v1alpha, discoveryengine_v1beta
from google.protobuf import descriptor_pool

from citewell.api.call import OWN_PACKAGE, PACKAGES
from citewell.api.rpcs import RPCS
from citewell.api.wire.unsupported import HINTS, OF_EVENTS, is_ours, reserved_names
from tests.helpers.harness import ROOT

GOOGLES = [rpc for rpc in RPCS if len(rpc.services) == len(PACKAGES)]
# Requests reach these, but only the server fills them in.
OUTPUT_ONLY = {"Session.Turn", "Reply", "SiteVerificationInfo", "TargetSite.IndexingStatus"}


def section(heading):
    page = (ROOT / "docs" / "migrating-from-vertex.md").read_text(encoding="utf-8")
    return page.partition(f"\n### {heading}\n")[2].partition("\n#")[0]


def table(heading):
    """The names in each row's last cell, by the name in its first."""
    rows = re.findall(r"^\| `([\w.]+)` \| (.*) \|$", section(heading), re.MULTILINE)
    return {owner: set(re.findall(r"`(\w+)`", names)) for owner, names in rows}


def googles_rpcs():
    """By service. The client's descriptors hold no services, so they are read from its transports."""
    found = defaultdict(set)
    for api in discoveryengine_v1, discoveryengine_v1beta, discoveryengine_v1alpha:
        for name in api.__all__:
            if name.endswith("ServiceClient"):
                source = inspect.getsource(getattr(api, name).get_transport_class("grpc"))
                for service, rpc in re.findall(
                    r'"/google\.cloud\.discoveryengine\.\w+\.(\w+)/(\w+)"', source
                ):
                    found[service].add(rpc)
    return found


def refused_rpcs():
    """A service of which nothing is served has no names."""
    served = defaultdict(set)
    for rpc in GOOGLES:
        served[rpc.method.containing_service.name].add(rpc.name)
    return {
        service: rpcs - served[service] if served[service] else set()
        for service, rpcs in googles_rpcs().items()
        if rpcs - served[service]
    }


def request_types():
    found, pending = {}, [rpc.method.input_type for rpc in GOOGLES]
    while pending:
        message = pending.pop()
        if message.full_name not in found and short_name(message) not in OUTPUT_ONLY:
            found[message.full_name] = message
            pending += [f.message_type for f in message.fields if f.message_type and is_ours(f.message_type)]
    return list(found.values())


def short_name(descriptor):
    return descriptor.full_name.removeprefix(f"{OWN_PACKAGE}.")


def refused_fields():
    strict = (own for own in request_types() if own.name not in OF_EVENTS)
    lacking = {short_name(own): set(reserved_names(own).values()) - HINTS for own in strict}
    return {name: fields for name, fields in lacking.items() if fields}


def refused_values():
    enums = {field.enum_type for own in request_types() for field in own.fields if field.enum_type}
    lacking = defaultdict(set)
    for enum in (
        own for own in enums if own.file.package == OWN_PACKAGE and short_name(own) not in OUTPUT_ONLY
    ):
        for package in PACKAGES[1:]:
            with suppress(KeyError):
                theirs = descriptor_pool.Default().FindEnumTypeByName(f"{package}.{short_name(enum)}")
                lacking[short_name(enum)] |= set(theirs.values_by_name) - set(enum.values_by_name)
    return {name: values for name, values in lacking.items() if values}


def test_the_refused_rpcs():
    assert table("Refused RPCs") == refused_rpcs()


def test_the_refused_fields():
    """test_protos.py shows that each of Google's fields is either declared or reserved."""
    assert table("Refused fields") == refused_fields()


def test_the_refused_values():
    assert table("Refused values") == refused_values()


def test_the_ignored_fields():
    lacking = {name for message in request_types() for name in reserved_names(message).values()}
    *_, listed = section("Ignored fields").strip().split("\n\n")
    assert set(re.findall(r"`(\w+)`", listed)) == lacking & HINTS
