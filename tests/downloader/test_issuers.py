from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from tempfile import NamedTemporaryFile

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7

from kodybot.demo.server import Answer, redirect
from tests.support.wire import page, paths


class Issued:
    """A certificate, for an address or else an authority, that says where its issuer's is."""

    def __init__(self, name, by=None, at=None, days=90, issuer_name=None):
        self.key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
        subject, is_site = x509.Name.from_rfc4514_string(f"CN={name}"), name[0].isdigit()
        issuer = (
            by.certificate.subject
            if by
            else x509.Name.from_rfc4514_string(f"CN={issuer_name or name}")
        )
        builder = x509.CertificateBuilder(
            issuer,
            subject,
            self.key.public_key(),
            x509.random_serial_number(),
            now - timedelta(9),
            now + timedelta(days),
        ).add_extension(x509.BasicConstraints(not is_site, None), True)
        if is_site:
            builder = builder.add_extension(
                x509.SubjectAlternativeName([x509.IPAddress(ip_address(name))]), False
            )
        if at:
            place = x509.AccessDescription(
                x509.AuthorityInformationAccessOID.CA_ISSUERS, x509.UniformResourceIdentifier(at)
            )
            builder = builder.add_extension(x509.AuthorityInformationAccess([place]), False)
        self.certificate = builder.sign((by or self).key, hashes.SHA256())

    def file(self, encoding=Encoding.DER):
        return Answer(self.certificate.public_bytes(encoding), type="application/pkix-cert")

    def configure_cert(self, context):
        key = self.key.private_bytes(
            Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        with NamedTemporaryFile(buffering=0) as file:
            file.write(key + self.file(Encoding.PEM).body)
            context.load_cert_chain(file.name)


def test_a_missing_intermediate_is_fetched_and_makes_nothing_else_trusted(cli, serve, tmp_path):
    store, outside = serve({}, ip="127.0.0.100"), serve({}, ip="127.0.1.1")
    cli.env["KODYBOT_ALLOW_NETWORKS"] = "127.0.0.0/24"
    root = Issued("Root")
    (tmp_path / "ca.pem").write_bytes(root.file(Encoding.PEM).body)
    upper = Issued("Upper", root)
    lower, other = Issued("Lower", upper, f"{store.url}/upper"), Issued("Other", root)
    # OpenSSL takes this one for a root, as it compares names without their case.
    rogue, disguised = Issued("Rogue"), Issued("Disguised", issuer_name="DISGUISED")
    bundle = pkcs7.serialize_certificates([other.certificate], Encoding.DER)
    store.routes = {
        "/upper": upper.file(),
        "/lower": lower.file(Encoding.PEM),
        "/other": Answer(bundle, type=None),
        "/rogue": rogue.file(),
        "/disguised": disguised.file(),
        "/away": redirect(f"{outside.url}/upper"),
    }
    cases = {
        "one missing": (upper, f"{store.url}/upper", 90),
        "two missing": (lower, f"{store.url}/lower", 90),
        "in a bundle": (other, f"{store.url}/other", 90),
        "expired": (upper, f"{store.url}/upper", -1),
        "rogue": (rogue, f"{store.url}/rogue", 90),
        "disguised": (disguised, f"{store.url}/disguised", 90),
        "not stated": (upper, None, 90),
        "gone": (upper, f"{store.url}/gone", 90),
        "private": (upper, f"{outside.url}/upper", 90),
        "sent away": (upper, f"{store.url}/away", 90),
    }
    sites = {}
    for number, (name, case) in enumerate(cases.items(), 2):
        ip = f"127.0.0.{number}"
        sites[name] = serve({"/": page("Hej")}, ip=ip, certificate=Issued(ip, *case))
    done = cli.crawl("kody_destination_check", *(site.url for site in sites.values()))
    reachable = {item["url"]: item.get("reachable") for item in done.items}
    assert [reachable[f"{site.url}/"] for site in sites.values()] == [True] * 3 + [False] * 5 + [
        None
    ] * 2
    assert [paths(site).count("/") for site in sites.values()] == [1] * 3 + [0] * 7
    assert outside.seen == [] and paths(store).count("/upper") == 1
    assert all("KodyBot/1.0" in seen.agent for seen in store.seen)
    ledger = cli.run("ledger", store.url, "--json").lines
    assert sorted(row["url"] for row in ledger) == sorted(store.url + path for path in paths(store))

    cli.crawl("kody_link_check", f"{sites['one missing'].url}/")
    cli.crawl("todas_data_study", sites["one missing"].url)
    assert "no breach" in cli.run("audit").out
