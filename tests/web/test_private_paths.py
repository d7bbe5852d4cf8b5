import pytest

from kodybot.web.private_paths import is_action

ACTIONS = """
/?add-to-cart=12 /shop/mug/?x=1&add_to_wishlist=3 /cart/?remove_item=ab&_wpnonce=1 /?addToCart=1
/cart/change?line=1&quantity=0 /en/cart/add?id=1 /cart/clear /cart/add.js /cart/123:1,456:2
/checkout/cart/add/uenc/aHR0/product/4/ /wishlist/index/add/product/4/ /basket/remove/3
/add-to-cart/12 /cos/adauga/3 /co%C8%99/sterge/3 /cart?add=1&id_product=3 /cart.php?delete=1
/index.php?controller=cart&add=1 /index.php?route=checkout/cart/add /?action=buy_now&products_id=1
/logout /LogOut/ /account/logout /users/sign_out /logoff.php /logga-ut /log-ud /deconectare
/wp-login.php?action=logout /?mylogout= /index.php?route=account%2Flogout /ucp.php?mode=logout
/unsubscribe?id=4 /comments/12/delete /posts/12/upvote
"""
PAGES = """
/blog/add-to-cart-buttons /how-to-logout /help/logout /docs/auth/logout/ /logout-problems
/man1/logout.html /products/cart /golf-cart/change /cart/change-your-mind /search?q=logout
/?q=add-to-cart /?action=view /?mode=address /git/add /sql/delete /2020/removed /cart
/?category=bag&address=1 /wiki/Logout /unsubscribe-guide
"""


@pytest.mark.parametrize("target", ACTIONS.split())
def test_an_address_that_does_something_is_known(target):
    assert is_action(f"https://a.test{target}")


@pytest.mark.parametrize("target", PAGES.split())
def test_a_page_may_have_such_a_word_in_its_name(target):
    assert not is_action(f"https://logout.test{target}")
