import random
from datetime import timedelta

import pytest
from django.conf import settings
from django.core.management import call_command
from django.utils import timezone

from loader_admin.models import Feed, LoaderProcess
from loader_admin.services.processes import actions
from tests.loading import finish, load


def price_list(seed, changed=0):
    texts = random.Random(seed)
    rows = (f"{sku},Jar,{1 + (sku < changed)},{texts.randbytes(400).hex()}\r\n" for sku in range(100))
    return "sku,name,price,description\r\n" + "".join(rows)


def path_of(process):
    return settings.MEDIA_ROOT / process.feed.file.name


def content_of(process):
    return b"".join(Feed.objects.get(pk=process.feed_id).file.chunks()).decode()


def prune(process):
    long_ago = timezone.now() - timedelta(days=31)
    LoaderProcess.objects.filter(pk=process.pk).update(finished_at=long_ago)
    Feed.objects.filter(pk=process.feed_id).update(created_at=long_ago)
    call_command("prune", "--feeds")


def test_a_file_that_is_much_like_the_last_takes_little_room_and_comes_back_whole(products):
    files = [price_list(1), price_list(1, 5), price_list(1, 10), price_list(2), price_list(2, 5)]
    loads = [load(file) for file in files]
    assert [process.counts["updated"] for process in loads] == [0, 5, 5, 100, 5]
    assert [path_of(process).stat().st_size < 2000 for process in loads] == [False, True, True, False, True]
    assert list(map(content_of, loads)) == files


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 0, 2)])
def test_pruning_one_file_harms_no_other_and_all_of_them_leaves_nothing(products, order):
    files = {load(file): file for file in (price_list(1), price_list(1, 5), price_list(1, 10))}
    loads = list(files)
    base = path_of(loads[0])
    for place in order:
        prune(loads[place])
        del files[loads[place]]
        assert {process: content_of(process) for process in files} == files
    assert list(base.parent.glob(f"{base.stem}*")) == []


def test_a_patch_is_loaded_again_after_its_base_was_pruned(products):
    first, second = load(price_list(1)), load(price_list(1, 5))
    prune(first)
    assert finish(actions.rerun(second, None)).counts["unchanged"] == 100


@pytest.mark.parametrize("harm", [lambda path: path.unlink(), lambda path: path.write_bytes(path.read_bytes()[:-9])])
def test_a_file_is_kept_whole_if_the_last_is_lost_or_damaged(products, harm):
    harm(path_of(load(price_list(1))))
    assert content_of(load(price_list(1, 5))) == price_list(1, 5)
