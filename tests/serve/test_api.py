import asyncio
import dataclasses
import json

import pytest
from prometheus_client.parser import text_string_to_metric_families
from starlette.testclient import TestClient

from serve import reading
from serve.api import Api
from serve.settings import Limits, ServeSettings
from tests.fixtures.models import toy_dialogues
from tests.serve.chats import HOTEL, log, messages_of


def track(client, messages, **more):
    return client.post("/v1/track", content=json.dumps({"messages": messages, **more}))


def fault(response):
    [error] = response.json().values()
    assert error.keys() == {"field", "message"} and error["message"]
    return response.status_code, error["field"]


def test_a_turn_gives_its_state_changes_and_evidence(client, model):
    answer = track(client, [{"role": "system", "content": "a hotel in the south"}, *HOTEL]).json()
    assert 0.5 < answer["changes"][0].pop("confidence") <= 1
    evidence = {"message": 3, "start": 15, "end": 20}
    assert answer == {
        "state": {"hotel-area": "north", "hotel-people": "2"},
        "changes": [{"slot": "hotel-area", "value": "north", "previous": None, "evidence": evidence}],
        "model": model.id,
    }


def test_a_callers_edit_stands_until_the_user_changes_it(client):
    answer = track(client, HOTEL, state={"hotel-people": "4", "hotel-area": "south"}).json()
    assert answer["state"] == {"hotel-area": "north", "hotel-people": "4"}


def test_http_python_and_predict_agree(client, model):
    dialogues = toy_dialogues(15, seed=7)
    for dialogue, predictions in zip(dialogues, model.predict(dialogues), strict=True):
        state, requests, answers = {}, [], []
        for number, prediction in enumerate(predictions, 1):
            messages = messages_of(dialogue.turns[:number])
            answer = track(client, messages).json()
            assert answer == model.track(messages) == track(client, messages, state=state).json()
            assert answer["state"] == prediction.state
            state, requests, answers = answer["state"], [*requests, {"messages": messages}], [*answers, answer]
        assert client.post("/v1/track/batch", json={"requests": requests}).json() == {"results": answers}


def test_500_messages_work(client):
    messages = log(*["a taxi at 12:00", "which area ?"] * 249, "a hotel in the north")
    answer = track(client, [{"role": "system", "content": "Be kind. " * 5000}, *messages]).json()
    assert answer["state"]["hotel-area"] == "north"
    assert answer["changes"][0]["evidence"]["message"] == 499


def test_half_an_emoji_moves_no_offset(client):
    [change] = track(client, log("\ud83d a hotel in the north")).json()["changes"]
    assert change["evidence"] == {"message": 0, "start": 17, "end": 22}


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (b"", (400, "body")),
        (b'{"messages": "\xff"}', (400, "body")),
        (b"[" * 100_000, (400, "body")),
        (b"9" * 10_000, (400, "body")),
        (b" " * (Limits().body_bytes + 1), (413, "body")),
        ([], (422, "body")),
        ({}, (422, "messages")),
        ({"messages": HOTEL, "sate": {}}, (422, "sate")),
        ({"messages": HOTEL, "\ud83d": {}}, (422, "\ud83d")),
        ({"messages": HOTEL, "state": {"colour": "red"}}, (422, "state.colour")),
        ({"messages": HOTEL, "state": {"taxi-time": float("nan")}}, (422, "state.taxi-time")),
        ({"messages": HOTEL, "state": {"taxi-time": "9" * 1001}}, (422, "state.taxi-time")),
        ({"messages": log("a", "b" * 10_001, "c")}, (422, "messages.1.content")),
        ({"messages": log(*["a" * 10_000] * 21)}, (422, "messages")),
        ({"messages": log(*"a" * 2001)}, (422, "messages")),
    ],
    ids=lambda value: ascii(value)[-30:],
)
def test_a_bad_request_is_told_its_field(client, body, expected):
    assert fault(client.post("/v1/track", content=body if isinstance(body, bytes) else json.dumps(body))) == expected


def test_a_body_of_unstated_length_is_bounded_too(open_api):
    response = open_api(limits={"body_bytes": 10}).post("/v1/track", content=iter([b" " * 8] * 2))
    assert fault(response) == (413, "body")


def test_a_stalled_upload_is_given_up(model, monkeypatch):
    monkeypatch.setattr(reading, "UPLOAD_TIMEOUT_S", 0.01)
    sent = asyncio.Queue()
    scope = {"type": "http", "method": "POST", "path": "/v1/track", "headers": []}
    asyncio.run(Api(model, ServeSettings(model="")).app(scope, asyncio.Event().wait, sent.put))
    assert sent.get_nowait()["status"] == 408


def test_wrong_paths_and_methods_have_the_same_shape(client):
    assert fault(client.get("/v1/track")) == (405, None)
    assert fault(client.post("/v1/track/")) == (404, None)


def test_bad_requests_spare_their_batch_mates(client, model):
    requests = [{"messages": []}, {"messages": HOTEL}, 3, {"messages": log(*"a" * 2001)}]
    results = client.post("/v1/track/batch", json={"requests": requests}).json()["results"]
    assert results.pop(1) == model.track(HOTEL)
    assert [each["error"]["field"] for each in results] == ["requests.0.messages", "requests.2", "requests.3.messages"]


@pytest.mark.parametrize(
    "requests",
    [{}, [{"messages": HOTEL}] * 65, [{"messages": log(*"a" * 1001)}] * 2, [{"messages": log("a" * 10_000)}] * 21],
    ids=["type", "conversations", "messages", "characters"],
)
def test_limits_count_over_a_batch(client, requests):
    assert fault(client.post("/v1/track/batch", json={"requests": requests})) == (422, "requests")


def test_a_models_failure_is_logged_without_the_users_words(open_api, model, monkeypatch):
    class Fragile:
        def predict(self, queries):
            for query in queries:
                if "secret" in query.turns[-1][1]:
                    raise ValueError(query.turns)
            return model.predictor.predict(queries)

    logged = []
    monkeypatch.setattr("serve.errors.logger.error", lambda form, *values: logged.append(form % values))
    client = open_api(model=dataclasses.replace(model, predictor=Fragile()))
    failing = log("my secret plan")
    assert fault(track(client, failing)) == (500, None)
    batch = client.post("/v1/track/batch", json={"requests": [{"messages": failing}, {"messages": HOTEL}]})
    assert batch.json()["results"] == [track(client, failing).json(), model.track(HOTEL)]
    assert "ValueError" in logged[0] and "secret plan" not in "".join(logged) + batch.text
    assert "dst_cache_hits" not in client.get("/metrics").text


def test_the_key_guards_all_but_health_and_the_page(open_api):
    client = open_api(key="sesame")
    for method, path in [("POST", "/v1/track"), ("POST", "/v1/track/batch"), ("GET", "/v1/model"), ("GET", "/metrics")]:
        for header in (b"", b"sesame", b"Bearer sesam", b"Bearer \xe9", b"Basic sesame"):
            assert fault(client.request(method, path, headers={"Authorization": header})) == (401, "Authorization")
        assert client.request(method, path, headers={"Authorization": "bearer sesame"}).status_code in (200, 400)
    assert all(client.get(path).is_success for path in ("/", "/page.js", "/healthz", "/readyz", "/openapi.json"))


def test_it_is_alive_at_once_and_ready_when_warm(model):
    cold = TestClient(Api(model, ServeSettings(model="")).app)
    assert (cold.get("/healthz").status_code, cold.get("/readyz").status_code) == (200, 503)
    with cold as warm:
        assert warm.get("/readyz").status_code == 200


def test_the_model_describes_itself(client, model):
    about = client.get("/v1/model").json()
    assert (about["model"], about["tracker"], about["limits"]) == (model.id, "onepass", Limits().model_dump())
    assert set(about["schema"]["slots"]["hotel-area"]["values"]) == {"north", "south", "centre"}


def test_metrics_count_what_happened(open_api, model):
    client = open_api()
    hits, misses = model.predictor.cache.hits, model.predictor.cache.misses
    for messages in (log("a hotel in the north , please"), log("a hotel in the north , please"), []):
        track(client, messages, state={})
    samples = [s for family in text_string_to_metric_families(client.get("/metrics").text) for s in family.samples]
    values = {(sample.name, sample.labels.get("status")): sample.value for sample in samples}
    assert values.items() >= {
        (("dst_requests_total", "200"), 2),
        (("dst_requests_total", "422"), 1),
        (("dst_request_seconds_count", None), 2),
        (("dst_batch_size_sum", None), 2),
        (("dst_queue_length", None), 0),
        (("dst_cache_hits_total", None), hits + 1),
        (("dst_cache_misses_total", None), misses + 1),
    }
    assert {(sample.labels["replica"], sample.labels["model"]) for sample in samples} == {("one", model.id)}
