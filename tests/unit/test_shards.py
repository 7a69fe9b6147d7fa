from hypothesis import given
from hypothesis import strategies as st

from helpers import tone, write_audio
from weaksound.store.tree import key_of, lies_within, plan_shards

HOUR = 16_000 * 3600
"""In bytes, of a file whose header cannot be read."""
NAMES = st.builds("site{}/{}.m4a".format, st.integers(0, 30), st.integers(0, 3))


@given(st.dictionaries(NAMES, st.integers(0, 3 * HOUR), min_size=1), st.integers(0, HOUR))
def test_shards_are_bounded_and_a_new_file_changes_only_its_own(sizes, size):
    before, after = plan_shards(sizes), plan_shards(sizes | {"new.m4a": size})
    assert sorted(path for paths in before.values() for path in paths) == sorted(sizes)
    for shard, paths in before.items():
        assert paths == [path for path in sizes if lies_within(key_of(path), shard)]
        assert len(paths) == 1 or sum(sizes[path] for path in paths) <= 2.001 * HOUR
        assert after.get(shard) == paths or lies_within(key_of("new.m4a"), shard)


def test_renaming_a_folder_leaves_its_files_in_their_shards():
    def names(folder):
        shards = plan_shards({f"{folder}/{number}.m4a": HOUR // 4 for number in range(50)})
        return {shard: [path[4:] for path in paths] for shard, paths in shards.items()}

    assert names("old") == names("new")
    assert len(names("old")) > 6


def test_lengths_are_told_from_the_headers_of_a_few_files(tmp_path):
    paths = [write_audio(tmp_path / f"{n}.wav", tone(100, 1, 1000), 1000) for n in range(3)]
    sizes = {str(path): path.stat().st_size for path in paths}
    absent = [str(tmp_path / f"other{n}.wav") for n in range(2)]
    assert len(plan_shards(sizes | dict.fromkeys(absent, 2000 * 800))) == 1
    assert len(plan_shards(sizes | dict.fromkeys(absent, 2000 * 1000))) > 1
