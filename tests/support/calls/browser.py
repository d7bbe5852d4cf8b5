from functools import partial

from tests.support.wire import page


def _call(name, cli, serve):
    site = serve({"/": page("<script>document.write('Shown')</script>")})
    return cli.crawl(name, site.url), [site]


CALLS = {
    name: partial(_call, name)
    for name in ("todas_render", "kody_pixel_check", "todas_ranking_pages")
}
