"""Requests drawn from the served OpenAPI document get the answers that it describes, and never a 500."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis_jsonschema import from_schema
from jsonschema import Draft202012Validator

from tests.serve.chats import HOTEL

PATHS = ["/v1/track", "/v1/track/batch"]
ANY_TEXT = st.text(st.characters(exclude_categories=()), max_size=80)
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | ANY_TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(ANY_TEXT, inner, max_size=3),
    max_leaves=5,
)
patient = settings(suppress_health_check=list(HealthCheck))


@pytest.fixture(scope="module")
def document(client):
    return client.get("/openapi.json").json()


def schema_of(document, body):
    return body["content"]["application/json"]["schema"] | {"components": document["components"]}


def post(client, document, path, body):
    response = client.post(path, content=json.dumps(body))
    described = document["paths"][path]["post"]["responses"][str(response.status_code)]
    Draft202012Validator(schema_of(document, described)).validate(response.json())
    assert "The server failed" not in response.text
    return response


def test_the_examples_are_right(client, document):
    schemas = document["components"]["schemas"]
    for schema in schemas.values():
        for example in schema.get("examples", []):
            Draft202012Validator(schema | {"components": document["components"]}).validate(example)
    for path, name in zip(PATHS, ["TrackRequest", "BatchRequest"], strict=True):
        assert "error" not in post(client, document, path, schemas[name]["examples"][0]).text
    described = document["paths"]["/v1/model"]["get"]["responses"]["200"]
    Draft202012Validator(schema_of(document, described)).validate(client.get("/v1/model").json())


@pytest.mark.parametrize("path", PATHS)
def test_requests_drawn_from_the_schema(client, document, path):
    @settings(patient, max_examples=20)
    @given(from_schema(schema_of(document, document["paths"][path]["post"]["requestBody"])))
    def check(body):
        assert post(client, document, path, body).status_code in (200, 422)

    check()


@settings(patient, max_examples=100)
@given(st.data())
def test_a_good_request_with_any_one_part_replaced(client, document, data):
    request = {"messages": [*HOTEL[:2], {"role": "user", "content": [{"type": "text", "text": "yes"}]}]}
    root = json.loads(json.dumps({"body": {"requests": [request | {"state": {"hotel-area": "north"}}]}}))

    def places(node):
        for key in range(len(node)) if isinstance(node, list) else node if isinstance(node, dict) else ():
            yield node, key
            yield from places(node[key])

    track = root["body"]["requests"][0]
    node, key = data.draw(st.sampled_from(list(places(root))))
    node[key] = data.draw(ANY_JSON)
    for path, body in zip(PATHS, [track, root["body"]], strict=True):
        assert post(client, document, path, body).status_code in (200, 422)


@settings(patient)
@given(st.lists(ANY_TEXT | st.sampled_from(["a hotel in the north", "at 19:30", "² people"]), min_size=1), ANY_TEXT)
def test_any_words_are_tracked_and_their_state_is_taken_back(client, document, words, value):
    messages = [{"role": ("user", "assistant")[at % 2], "content": each} for at, each in enumerate(words)][::-1]
    messages = json.loads(json.dumps(messages))
    answer = post(client, document, PATHS[0], {"messages": messages, "state": {"taxi-time": value}}).json()
    for evidence in filter(None, (change["evidence"] for change in answer["changes"])):
        assert 0 <= evidence["start"] < evidence["end"] <= len(messages[evidence["message"]]["content"])
    assert post(client, document, PATHS[0], {"messages": messages, "state": answer["state"]}).is_success
