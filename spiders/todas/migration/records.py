"""What is kept of WooCommerce's answers. Plugins add much more, and write empty values freely."""

import re
from decimal import Decimal
from html import unescape
from typing import Annotated, Any, Literal, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

_MARKUP = re.compile(r"</?(?:b|strong|i|em|u|sup|sub|small|span|mark|font|(br))\b[^<>]*>", re.I)
_TRUE_UNLESS_SAID = ("visible", "on_sale", "purchasable")


def _as_shown(name: str) -> str:
    """WordPress prints names as HTML, and Shopify as text."""
    return " ".join(unescape(_MARKUP.sub(lambda tag: " " if tag[1] else "", name)).split())


def _as_list(value: Any) -> Any:
    """PHP writes a list with gaps in its keys as an object."""
    return list(value.values()) if isinstance(value, dict) else value


Id = Annotated[int, Field(gt=0, lt=2**63)]
Text = Annotated[str, AfterValidator(lambda text: text.replace("\0", "").strip())]
Name = Annotated[Text, AfterValidator(_as_shown)]
Listed = BeforeValidator(_as_list)
IsSet = Annotated[bool, BeforeValidator(bool)]
"""Only that it has a value is kept."""


class Record(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _without_empty_values(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        return {
            name: value
            for name, value in data.items()
            if value or (value == 0 and (value is not False or name in _TRUE_UNLESS_SAID))
        }


class Image(Record):
    src: Text = ""
    alt: Name = ""


class Term(Record):
    id: int = 0
    name: Name = ""
    slug: Text = ""


class Category(Term):
    parent: int = 0
    description: Text = ""
    image: Image | None = None


class Address(Record):
    id: int
    link: Text = ""
    permalink: Text = ""


class Attribute(Term):
    visible: bool = True
    variation: bool = False
    options: Annotated[list[Name], Listed] = []
    option: Name = ""
    """A variation's. Empty means any."""


class Dimensions(Record):
    length: Text = ""
    width: Text = ""
    height: Text = ""


class Sellable(Record):
    id: Id
    status: Text = "publish"
    sku: Text = ""
    global_unique_id: Text = ""
    price: Text = ""
    regular_price: Text = ""
    sale_price: Text = ""
    on_sale: bool = True
    date_on_sale_from: Text = ""
    date_on_sale_to: Text = ""
    purchasable: bool = True
    manage_stock: bool | str = False
    stock_quantity: float | None = None
    stock_status: Text = "instock"
    backorders: Text = "no"
    weight: Text = ""
    virtual: bool = False
    downloadable: bool = False
    tax_status: Text = "taxable"
    tax_class: Text = "standard"
    shipping_class: Text = ""
    dimensions: Dimensions | None = None
    description: Text = ""
    attributes: Annotated[list[Attribute], Listed] = []


class Variation(Sellable):
    menu_order: int = 0
    image: Image | None = None


class Product(Sellable):
    name: Name = ""
    slug: Text = ""
    permalink: Text = ""
    type: Text = "simple"
    catalog_visibility: Text = "visible"
    post_password: IsSet = False
    price_html: Text = ""
    short_description: Text = ""
    purchase_note: IsSet = False
    sold_individually: bool = False
    featured: bool = False
    rating_count: int = 0
    upsell_ids: IsSet = False
    cross_sell_ids: IsSet = False
    categories: Annotated[list[Term], Listed] = []
    tags: Annotated[list[Term], Listed] = []
    brands: Annotated[list[Term], Listed] = []
    images: Annotated[list[Image], Listed] = []
    variations: Annotated[list[Any], Listed, AfterValidator(lambda ids: [0] * len(ids))] = []
    unreadable: Text = ""
    """Our own: why the record could not be read."""
    to_visitors: Literal["same", "missing", "other text", "unknown"] = "same"
    """Our own: how the store shows it to someone without the keys."""

    @property
    def is_public(self) -> bool:
        """Whether anyone could open its page."""
        return self.status == "publish" and not self.post_password and self.to_visitors != "missing"


class Texts(Record):
    id: Id
    description: Text = ""
    short_description: Text = ""


class TaxRate(Record):
    id: int = 0
    country: Text = ""
    state: Text = ""
    postcodes: Annotated[list[Text], Listed] = []
    cities: Annotated[list[Text], Listed] = []
    postcode: Text = ""
    city: Text = ""
    """These two are all that WooCommerce before 5.3 tells."""
    rate: Decimal = Field(Decimal(0), gt=-100, lt=10_000)
    priority: int = 1
    compound: bool = False
    tax_class: Text = Field("standard", alias="class")


class Variations(Record):
    records: list[Variation] = []
    total: int = 0
    """As the store counts them."""


R = TypeVar("R", bound=Record)


def parse(kind: type[R], record: dict[str, Any]) -> R | None:
    try:
        return kind.model_validate(record)
    except ValidationError:
        return None


def fields_of(kind: type[Record]) -> str:
    """What to ask for. All of a record can be megabytes of plugins' data."""
    named = (field.alias or name for name, field in kind.model_fields.items())
    return ",".join(name for name in named if name not in ("unreadable", "to_visitors"))
