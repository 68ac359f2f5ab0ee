from hypothesis import settings

from vlnmon.model.episode_list import parse_episodes

seeded = settings(derandomize=True, deadline=None)


def test_an_episode_list_may_have_spaces_and_repeats():
    assert parse_episodes(" 3 - 5, 0 ,4,", 10) == [0, 3, 4, 5]
