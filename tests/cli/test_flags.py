import pytest


@pytest.mark.parametrize(
    "words",
    [
        "compare a.csv --outcome y --outcome z",
        "allocate a.csv --seed=1 --seed 2",
        "check a --format json --format text",
    ],
)
def test_a_flag_that_takes_one_value_is_refused_twice(cli, words):
    cli(*words.split()).refuses(words.split()[2].split("=")[0], "takes one value")
