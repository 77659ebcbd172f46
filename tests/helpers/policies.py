"""A small store of leave policies, and ways to ask it questions."""

import anthropic
import openai

from tests.helpers.harness import markdown, record, store_name

LEAVE = "Employees get 25 days of annual leave."
CONTRACTORS = "Contractors get 10 days of annual leave."
QUOTED_LEAVE = f"Allowance:\n34. {LEAVE} [1]"
QUOTED_CONTRACTORS = f"Agency staff:\n{CONTRACTORS} Invoices are paid monthly."
CARRY = "Unused leave expires in March."
POLICIES = {
    "leave": markdown(f"---\nauthor: Payroll\ndate: 2024-05-01\n---\n# Leave\n\n## Allowance\n\n34. {LEAVE}"),
    "contractors": markdown(f"# Agency staff\n\n{CONTRACTORS} Invoices are paid monthly."),
    "carry": markdown(f"# Expiry\n\n{CARRY}") | record(url="https://wiki.example/expiry"),
}
QUESTION = "How many days of annual leave do employees get?"  # It finds the three, in that order.
STORE = store_name("policies")


def with_policies(server):
    config = {"display_name": "Policies", "content_config": "CONTENT_REQUIRED"}
    config["document_processing_config"] = {"chunking_config": {"layout_based_chunking_config": {}}}
    server.call(
        "CreateDataStore",
        parent=STORE.partition("/dataStores")[0],
        data_store_id="policies",
        data_store=config,
    )
    server.import_documents(STORE, [{"id": id, **own} for id, own in POLICIES.items()]).result()
    return server


def llm_settings(backends):
    return {"llm_base_url": f"{backends.url}/v1", "llm_model": "small", "llm_api_key": "sesame"}


def open_ai(server):
    return openai.OpenAI(base_url=f"{server.url}/v1", api_key=server.key or "none", max_retries=0)


def anthropic_client(server):
    return anthropic.Anthropic(base_url=server.url, api_key=server.key or "none", max_retries=0)


def asking(question=QUESTION, model="policies", *, earlier=(), web=False, **fields):
    """Arguments that suit both SDKs."""
    turns = [*earlier, question]
    messages = [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(turns)]
    return {
        "model": model,
        "messages": messages,
        "max_tokens": 200,
        "extra_body": {"web_search": web},
        **fields,
    }
