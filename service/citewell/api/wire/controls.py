"""Control messages."""

from dataclasses import replace

from citewell.api.wire.names import Name, document, store_id
from citewell.api.wire.selection import read_curve
from citewell_indexer.domain.controls import Control, Promotion, Rule
from citewell_indexer.errors import InvalidArgumentError
from citewell_proto.v1 import control_service_pb2 as pb
from citewell_proto.v1.data_store_service_pb2 import SOLUTION_TYPE_SEARCH, SolutionType
from citewell_proto.v1.search_service_pb2 import SearchLinkPromotion

SERVING_CONFIG_ID = "default_search"
ACTIONS = ("boost_action", "filter_action", "synonyms_action", "redirect_action", "promote_action")


def read_rule(message: pb.Control) -> Rule:
    if len(message.conditions) > 1:
        raise InvalidArgumentError("control.conditions has several entries. Give one, or none for always.")
    condition = message.conditions[0] if message.conditions else pb.Condition()
    rule = Rule(
        "synonyms",
        message.display_name,
        query_terms=tuple((term.value, term.full_match) for term in condition.query_terms),
        periods=tuple(map(_read_period, condition.active_time_range)),
        use_cases=tuple(map(pb.SearchUseCase.Name, message.use_cases)),
        solution_type=SolutionType.Name(message.solution_type or SOLUTION_TYPE_SEARCH),
    )
    match message.WhichOneof("action"):
        case "synonyms_action":
            return replace(rule, synonyms=tuple(message.synonyms_action.synonyms))
        case "filter_action":
            action = message.filter_action
            store = store_id(action.data_store, "filter_action.data_store")
            return replace(rule, kind="filter", store_id=store, filter=action.filter)
        case "boost_action":
            boost = message.boost_action
            is_curve = boost.HasField("interpolation_boost_spec")
            return replace(
                rule,
                kind="boost",
                store_id=store_id(boost.data_store, "boost_action.data_store"),
                filter=boost.filter,
                amount=boost.fixed_boost if boost.WhichOneof("boost_spec") else boost.boost,
                curve=read_curve(boost.interpolation_boost_spec, "boost_action") if is_curve else None,
            )
        case "redirect_action":
            return replace(rule, kind="redirect", redirect_uri=message.redirect_action.redirect_uri)
        case "promote_action":
            store, promotion = _read_promotion(message.promote_action)
            return replace(rule, kind="promote", store_id=store, promotion=promotion)
    raise InvalidArgumentError(f"The control has no action. Set one of: {', '.join(ACTIONS)}.")


def promotion_message(store: Name, promotion: Promotion) -> SearchLinkPromotion:
    return SearchLinkPromotion(
        title=promotion.title,
        uri=promotion.uri,
        document=promotion.document_id and store.document(promotion.document_id),
        description=promotion.description,
        image_uri=promotion.image_uri,
        enabled=promotion.enabled,
    )


def control_message(owner: Name, control: Control) -> pb.Control:
    rule = control.rule
    message = pb.Control(
        name=f"{owner.owner}/controls/{control.id}",
        display_name=rule.display_name,
        associated_serving_config_ids=[SERVING_CONFIG_ID] * control.active,
        solution_type=rule.solution_type,
        use_cases=rule.use_cases,
    )
    if rule.query_terms or rule.periods:
        terms = [{"value": value, "full_match": whole} for value, whole in rule.query_terms]
        condition = message.conditions.add(query_terms=terms)
        for ends in rule.periods:
            period = condition.active_time_range.add()
            for time, end in zip((period.start_time, period.end_time), ends, strict=True):
                if end is not None:
                    time.FromMicroseconds(end)
    if rule.kind == "synonyms":
        message.synonyms_action.synonyms.extend(rule.synonyms)
        return message
    if rule.kind == "redirect":
        message.redirect_action.redirect_uri = rule.redirect_uri
        return message
    store = Name(owner.collection, rule.store_id)
    if rule.promotion:
        message.promote_action.data_store = store.store
        message.promote_action.search_link_promotion.CopyFrom(promotion_message(store, rule.promotion))
        return message
    action = message.filter_action if rule.kind == "filter" else message.boost_action
    action.filter, action.data_store = rule.filter, store.store
    if rule.curve:
        spec = message.boost_action.interpolation_boost_spec
        spec.field_name, spec.interpolation_type = rule.curve.field, spec.LINEAR
        spec.attribute_type = spec.FRESHNESS if rule.curve.by_age else spec.NUMERICAL
        for value, amount in rule.curve.points:
            spec.control_points.add(attribute_value=value, boost_amount=amount)
    elif rule.kind == "boost":
        message.boost_action.fixed_boost = rule.amount
    return message


def _read_promotion(action: pb.Control.PromoteAction) -> tuple[str, Promotion]:
    """With the id of its store, if it names one."""
    link, store = action.search_link_promotion, store_id(action.data_store, "promote_action.data_store")
    promotion = Promotion(link.title, link.uri, "", link.description, link.image_uri, link.enabled)
    if not link.document:
        return store, promotion
    name = document(link.document, "search_link_promotion.document")
    if store not in ("", name.store_id):
        raise InvalidArgumentError(
            "search_link_promotion.document is in another store than promote_action.data_store. Use one."
        )
    return name.store_id, replace(promotion, document_id=name.leaf)


def _read_period(period: pb.Condition.TimeRange) -> tuple[int | None, int | None]:
    try:
        return (
            period.start_time.ToMicroseconds() if period.HasField("start_time") else None,
            period.end_time.ToMicroseconds() if period.HasField("end_time") else None,
        )
    except ValueError as error:
        raise InvalidArgumentError(f"active_time_range cannot be used. {error}") from error
