"""GroundedGenerationService."""

from citewell.answers.summary.sources import ExternalText
from citewell.answers.verify import THRESHOLD
from citewell.api.call import Call
from citewell.api.wire import names
from citewell.app.conversation import grounding
from citewell_proto.v1.grounded_generation_service_pb2 import CheckGroundingRequest, CheckGroundingResponse


def check_grounding(call: Call, request: CheckGroundingRequest) -> CheckGroundingResponse:
    names.grounding_config(request.grounding_config, "grounding_config")
    text, spec = request.answer_candidate, request.grounding_spec
    facts = [
        ExternalText(own.attributes.get("title", ""), own.attributes.get("uri", ""), own.fact_text)
        for own in request.facts
    ]
    threshold = spec.citation_threshold if spec.HasField("citation_threshold") else THRESHOLD
    claims = grounding.check_grounding(call.installation, text, facts, threshold, call.warn)
    cited = {
        own: at for at, own in enumerate(dict.fromkeys(own for claim in claims for own in claim.evidence))
    }
    supported = [bool(claim.evidence) for claim in claims if claim.score is not None]
    response = CheckGroundingResponse(support_score=sum(supported) / len(supported) if supported else 1.0)
    for index, evidence in cited:
        title, uri, _ = facts[index]
        attributes = request.facts[index].attributes
        response.cited_chunks.add(
            chunk_text=evidence, source=str(index), source_metadata=attributes, uri=uri, title=title
        )
    for index in dict.fromkeys(index for index, _ in cited):
        response.cited_facts.add(chunk_text=facts[index].text)
    for (start, end), score, own in claims:
        response.claims.add(
            start_pos=len(text[:start].encode()),
            end_pos=len(text[:end].encode()),
            claim_text=text[start:end],
            citation_indices=[cited[each] for each in own],
            grounding_check_required=score is not None,
            score=score if spec.enable_claim_level_score else None,
        )
    return response
