import pytest

from tests.loading import configure, issues, load, stored

FEED = 'sku;name;price\nA;"Jar, ""tall""\nand wide";4\n\nB;Mug;5\nC;Pot;6\n'


@pytest.fixture
def use(products, service):
    def use(config=None, **settings):
        configure(preprocessor={"endpoint": service.url, **settings}, propertiesToRemove=["sku"], **config or {})

    return use


def test_one_call_carries_every_row_as_comma_separated_records(use, service, any_chunk_size):
    use(bearerToken="sesame", apiKey="key-1")
    process = load(FEED)
    (request,) = service.requests
    assert request.keys() == {"pipelineToken", "pipelineName", "data"}
    assert request["data"] == {
        "size": len(FEED),
        "header": ["sku", "name", "price"],
        "rows": ['A,"Jar, ""tall""\nand wide",4', "B,Mug,5", "C,Pot,6"],
    }
    assert (service.headers[0]["Authorization"], service.headers[0]["x-api-key"]) == ("Bearer sesame", "key-1")
    assert [step["name"] for step in process.steps[:3]] == ["Parse", "Preprocessor", "Validate"]
    assert (stored()["A"]["name"], issues(process)) == ('Jar, "tall"\nand wide', [])


def test_batches_share_a_token_and_are_stitched_in_order(use, service, any_chunk_size):
    use(batchSize=2)
    service.answer = lambda request: {"data": {"rows": ["C,Pan,ask"]} if request["batch"] == 2 else {}}
    process = load(FEED)
    assert [(request["batch"], request["ofBatches"]) for request in service.requests] == [(1, 2), (2, 2)]
    assert len({request["pipelineToken"] for request in service.requests}) == 1
    assert [issue["row"] for issue in issues(process, "error")] == [5]


def test_a_document_goes_whole_and_may_come_back_as_a_table(use, service):
    use(batchSize=1)
    service.answer = lambda request: {"data": {"header": ["sku", "name"], "rows": ["A,Jar"]}}
    process = load("<odd><x/></odd>", filename="feed.xml")
    assert service.requests[0]["data"] == {"size": 15, "rawData": "<odd><x/></odd>"}
    assert ([step["name"] for step in process.steps[:2]], list(stored())) == (["Preprocessor", "Parse"], ["A"])
