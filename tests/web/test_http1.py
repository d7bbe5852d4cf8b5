from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from kodybot.web.http1 import Answer, NotHttp
from tests.support.raw_http import REFUSED, SHOWN

ANSWERS = [each for each in (SHOWN | REFUSED).values() if len(each) < 2000]


def read(*pieces):
    answer = Answer("GET")
    with suppress(NotHttp):
        for piece in (*filter(None, pieces), b""):
            if not answer.is_whole:
                answer.feed(piece)
        return answer.status, answer.headers, b"".join(answer.body), answer.is_whole
    return None


def test_it_does_not_matter_where_the_packets_end():
    for data in ANSWERS:
        assert read(*(data[at : at + 1] for at in range(len(data)))) == read(data), data


@given(st.sampled_from(ANSWERS), st.integers(0, 150), st.binary(max_size=3), st.integers(0, 150))
def test_a_damaged_answer_is_read_or_refused_alike_in_any_two_pieces(data, at, damage, cut):
    data = data[:at] + damage + data[at + 1 :]
    assert read(data[:cut], data[cut:]) == read(data)
