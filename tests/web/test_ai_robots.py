import pytest
from hypothesis import given
from hypothesis import strategies as st

from kodybot.web.ai_robots import ALLOWED, PARTLY, SHUT_OUT, access, known


@pytest.mark.parametrize(
    ("text", "token", "expected"),
    [
        ("", "GPTBot", ALLOWED),
        ("User-agent: *\nDisallow:", "GPTBot", ALLOWED),
        ("User-agent: *\nDisallow: /", "GPTBot", SHUT_OUT),
        ("User-agent: *\nDisallow: /*", "OAI-AdsBot", SHUT_OUT),
        ("User-agent: *\nDisallow: /", "AdsBot-Google", ALLOWED),
        ("User-agent: adsbot-google\nDisallow: /", "AdsBot-Google", SHUT_OUT),
        ("User-agent: *\nDisallow: /kurv", "GPTBot", ALLOWED),
        ("User-agent: *\nDisallow: /*.pdf$", "GPTBot", PARTLY),
        ("User-agent: *\nDisallow: /*?", "GPTBot", ALLOWED),
        ("User-agent: *\nDisallow: /services", "GPTBot", PARTLY),
        ("User-agent: *\nDisallow: /\nAllow: /robots.txt\nAllow: /llms.txt", "GPTBot", SHUT_OUT),
        ("User-agent: *\nDisallow: /\nAllow: /sitemap.xml\nAllow: /*.css$", "GPTBot", SHUT_OUT),
        ("User-agent: *\nDisallow: /\nAllow: /blog/", "GPTBot", PARTLY),
        ("User-agent: Googlebot\nDisallow: /", "Applebot", SHUT_OUT),
        ("User-agent: Googlebot\nDisallow: /\nUser-agent: Applebot\nAllow: /", "Applebot", ALLOWED),
        ("User-agent: *\nDisallow: /\nAllow: /$", "GPTBot", PARTLY),
        ("User-agent: *\nAllow: /\n\nUser-agent: *\nDisallow: /", "GPTBot", ALLOWED),
        ("User-agent: Applebot\nDisallow: /", "Applebot-Extended", ALLOWED),
        ("User-agent: *\nDisallow: /\nUser-agent: GPTBot\nAllow: /", "GPTBot", ALLOWED),
    ],
)
def test_what_a_file_lets_a_robot_do(text, token, expected):
    assert access(known()[token].rules_in(text.encode())) == expected


paths = st.text("ab/", max_size=3).map("/{}".format)


@given(st.lists(st.tuples(st.sampled_from(["Allow", "Disallow"]), paths), max_size=6), paths)
def test_allowed_and_shut_out_hold_for_every_address(lines, path):
    text = "User-agent: *\n" + "\n".join(map(": ".join, lines))
    rules = known()["GPTBot"].rules_in(text.encode())
    assert access(rules) in (
        PARTLY,
        ALLOWED if rules.allows(f"https://a.test{path}") else SHUT_OUT,
    )


DEFAULT_FILES = {
    "Shopify": "/a/downloads/-/* /admin /cart /cart.js /orders /checkouts/ /checkout /552/checkouts "
    "/552/orders /carts /account /collections/*sort_by* /*/collections/*sort_by* /collections/*+* "
    "/collections/*%2B* */collections/*filter*&*filter* /blogs/*+* /*/blogs/*%2b* /*?*oseid=* "
    "/*preview_theme_id* /*preview_script_id* /policies/ /*/policies/ /*/*?*ls=*&ls=* /search "
    "/apple-app-site-association /.well-known/shopify/monorail /cdn/wpm/*.js /services /sf_* "
    "/recommendations/products /*/recommendations/products /products/*-[a-f0-9][a-f0-9]-remote "
    "/collections/*/products*-[a-f0-9]-remote /*/cart/ /*/checkout /*/account /*/orders",
    "WooCommerce": "/wp-content/uploads/wc-logs/ /wp-content/uploads/woocommerce_uploads/ "
    "/*?add-to-cart= /*?*add-to-cart= /wp-admin/ /?s= /min-konto/ /kassa/ /varukorg/",
    "Magento": "/index.php/ /*? /checkout/ /app/ /lib/ /*.php$ /pkginfo/ /report/ /var/ /catalog/ "
    "/customer/ /sendfriend/ /review/ /*SID=",
    "Drupal": "/core/ /profiles/ /README.md /web.config /admin/ /comment/reply/ /filter/tips "
    "/node/add/ /search/ /user/register /user/login /media/oembed /*/media/oembed",
    "Squarespace": "/config /search /account$ /account/ /commerce/digital-download/ /api/ /static/ "
    "/*?author=* /*&format=json",
}


@pytest.mark.parametrize("platform", DEFAULT_FILES)
@pytest.mark.parametrize(
    "content",
    [None, "/products/", "/*/products/*", "/produkter", "/blog/*", "/om-os.html", "/en/", "/2024/"],
)
def test_only_closed_content_makes_a_robot_partly_allowed(platform, content):
    closed = [*DEFAULT_FILES[platform].split(), *filter(None, [content])]
    text = "User-agent: *\n" + "".join(f"Disallow: {path}\n" for path in closed)
    assert access(known()["GPTBot"].rules_in(text.encode())) == (PARTLY if content else ALLOWED)
