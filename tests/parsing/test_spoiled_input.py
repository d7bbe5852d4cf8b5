import random
from contextlib import suppress

import pytest

from kodybot.errors import Unread
from tests.support.mutations import PARSERS, case


@pytest.mark.parametrize("name", PARSERS)
def test_any_input_is_read_or_refused(name):
    parse, sound = PARSERS[name]
    for data in sound():
        parse(data)
    for seed in range(60):
        with suppress(Unread):
            parse(case(name, random.Random(seed), 6000))
