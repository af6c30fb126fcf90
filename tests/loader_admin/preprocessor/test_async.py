from tests.loading import configure, finish, load, stored

CALLBACK = "/api/v1/restendpoint/callback"


def test_each_batch_waits_for_its_own_callback(products, service, client):
    configure(preprocessor={"endpoint": service.url, "async": True, "batchSize": 1})
    service.answer = lambda request: {"status": "accepted"}
    process = load("sku,name\nA,Jar\nB,Mug\n")
    for batch in (1, 2):
        assert (process.status, len(service.requests)) == ("AWAITING_CALLBACK", batch)
        assert client.post(CALLBACK, service.requests[-1], "application/json").status_code == 200
        finish(process)
    assert service.requests[0]["pipelineToken"] != service.requests[1]["pipelineToken"]
    assert (process.status, list(stored()), process.source["delimiter"]) == ("COMPLETED", ["A", "B"], ",")
