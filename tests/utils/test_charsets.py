from kodybot.utils.charsets import decode


def test_a_meta_tag_may_start_or_be_cut_off_anywhere():
    for at in (0, *range(1010, 1030), *range(4085, 4100)):
        for rest in ("", " name=a><p>Blå"):
            text = decode(f"{'':{at}}<META{rest}".encode())
            assert text.strip() == f"<META{rest}"
